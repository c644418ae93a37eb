"""Save the audited pipeline with its threshold, and score raw rows with it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from auditkit.compat import TEXT
from auditkit.data.assemble import is_numeric
from auditkit.data.cleaning import add_derived, clean
from auditkit.data.dataset import Dataset
from auditkit.data.inputs import Source, load_source
from auditkit.data.table import Column, Table
from auditkit.data.task import Task
from auditkit.errors import FormatError, InputError, suggest
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model
from auditkit.models.skops_file import load_skops
from auditkit.study.blocks import CleaningRule, Data
from auditkit.study.code import file_of, load_object

MODEL_FILE = "model.skops"
DERIVE_FILE = "model_features.py"
OWN_TYPES = (
    "auditkit.models.",
    "auditkit.saving.Saved",
    "auditkit.data.task.Task",
    "auditkit.data.container.Container",
)


@dataclass(eq=False)
class Saved:
    model: Model
    task: Task
    threshold: float | None
    categorical: dict[str, bool]
    """The model's columns, in order."""
    text: dict[str, list[str]]
    """The spellings of each column that was read as text."""
    needed: list[str]
    """The columns that raw rows must have."""
    reading: dict[str, Any]
    rules: list[dict[str, Any]]
    derive: str | None


def save(dataset: Dataset, model: Model, threshold: float | None, folder: Path) -> dict[str, bytes]:
    """The files to write. `folder` is where the study's paths start from."""
    import skops.io  # Slow to import.

    study = dataset.study
    columns = dataset.table.columns
    files = {}
    derived = [name for name in dataset.features if name in dataset.lineage]
    derive = study.derive if derived else None
    if derived and derive is None:
        raise FormatError("The model was not saved: its derive function must be in a file that the study names.")
    if derive and (file := file_of(derive, folder)):
        files[DERIVE_FILE] = file.read_bytes()
        derive = f"{DERIVE_FILE}:{derive.rpartition(':')[2]}"
    sources = {source for made in dataset.lineage.values() for source in made.sources} if derived else set()
    needed = [name for name in columns if name not in dataset.lineage and (name in dataset.features or name in sources)]
    kinds = {name: columns[name] for name in (*needed, *derived)}
    saved = Saved(
        model=model,
        task=dataset.table.task,
        threshold=threshold,
        categorical={name: columns[name].categorical for name in dataset.features},
        text={
            name: [str(level) for level in column.levels]
            for name, column in kinds.items()
            if not is_numeric(column.values) and column.values.dtype.kind != "M"
        },
        needed=needed,
        reading=study.data.model_dump(include={"day_first", "missing"}),
        rules=[rule.model_dump(exclude_defaults=True) for rule in study.clean],
        derive=derive,
    )
    try:
        return {**files, MODEL_FILE: skops.io.dumps(saved)}
    except Exception as error:
        raise FormatError(f"The model was not saved: skops cannot store it ({error}).") from error


def _as_trained(source: Source, saved: Saved, names: list[str]) -> Source:
    """A few rows can be read as another type than the whole table was."""
    frame = source.frame.copy()
    for name in names:
        values = frame[name]
        if name in saved.text:
            # Reading unifies the letter case of yes and no by majority, which a small file may settle otherwise.
            text = values.convert_dtypes().astype(TEXT)
            known = saved.text[name]
            folded = text.str.casefold().map({level.casefold(): level for level in known})
            frame[name] = text.where(text.isin(known) | folded.isna(), folded)
        elif not is_numeric(values) and values.dtype.kind != "M":
            raise InputError(
                f"The column {name!r} holds text, and the model was trained on numbers. Correct its cells."
            )
    return Source(frame, frame, source.changes)


def predict(audit: Path, reading: dict[str, Any], trust: bool) -> tuple[pd.DataFrame, Source]:
    """A score and a decision for each row of the table that `reading` names, in its order."""
    if not (audit / MODEL_FILE).is_file():
        raise InputError(f"{audit} holds no saved model. Add `save_model: true` to the study and run it again.")
    saved = load_skops(audit / MODEL_FILE, trust, OWN_TYPES)
    if not isinstance(saved, Saved):
        raise InputError(f"{audit / MODEL_FILE} was not saved by auditkit.")
    source = load_source(Data(**{**saved.reading, **reading}), Path(), saved.needed[0])
    if absent := [name for name in saved.needed if name not in source.frame]:
        more = f" (and {len(absent) - 1} more)" if absent[1:] else ""
        raise InputError(
            f"The table has no column {absent[0]!r}{more}, which the model needs. {suggest(absent[0], source.frame)}"
        )
    spellings = {name: pd.Series(levels, dtype=TEXT) for name, levels in saved.text.items()}
    frame = source.frame
    rows = clean(Source(frame, frame, source.changes), tuple(CleaningRule(**rule) for rule in saved.rules), spellings)
    rows = _as_trained(rows, saved, saved.needed)
    rows = add_derived(rows, load_object(saved.derive, audit, "the saved model") if saved.derive else None)
    frame = _as_trained(rows, saved, list(saved.categorical)).frame
    columns = {name: Column(frame[name], frame[name], kind) for name, kind in saved.categorical.items()}
    everything = np.arange(len(frame))
    task = saved.task
    table = Table(task, columns, np.zeros(len(frame)), np.ones(len(frame)), everything)
    try:
        answer = saved.model.predict(Batch(table, tuple(columns), everything))
    except Exception as error:
        raise InputError(f"The model could not score these rows: {type(error).__name__}: {error}") from error
    score = answer.score.astype(float)
    if not task.classifies:
        return pd.DataFrame({"row": everything + 1, "prediction": score}), source
    scores = (
        {"score": score}
        if task.name == "binary"
        else {f"score_{k}": s for k, s in zip(task.classes, score.T, strict=True)}
    )
    decided = answer.label if saved.threshold is None else (score >= saved.threshold).astype(int)
    return pd.DataFrame(
        {"row": everything + 1, **scores, "prediction": np.array([*map(_inert, task.classes)])[decided]}
    ), source


def _inert(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_number = label.lstrip("+-").replace(".", "", 1).isdigit()
    return f"'{label}" if label.startswith(("=", "+", "-", "@")) and not is_number else label
