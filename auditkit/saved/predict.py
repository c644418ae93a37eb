"""Score raw rows with a saved model. They are read and prepared as the training table was."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.cleaning import add_derived, clean
from auditkit.data.column import Column
from auditkit.data.source import Source, load_source
from auditkit.data.stacking import as_category
from auditkit.data.table import Table
from auditkit.errors import InputError, suggest
from auditkit.io.raw import Hints
from auditkit.io.schema import Schema
from auditkit.io.spreadsheet import inert
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Prediction
from auditkit.saved.file import load
from auditkit.saved.model import Saved
from auditkit.study.blocks import CleaningRule, Data
from auditkit.study.code import load_object


def predict(audit: Path, reading: dict[str, Any], trust: bool) -> tuple[pd.DataFrame, Source]:
    """A score and a decision for each row of the table that `reading` names, in its order."""
    return score_table(load(audit, trust), audit, Data(**reading))


def score_table(saved: Saved, audit: Path, data: Data) -> tuple[pd.DataFrame, Source]:
    hints = Hints(next(iter(saved.needed), None), like=Schema.model_validate_json(saved.schema))
    source = load_source(data, Path(), hints)
    if absent := [name for name in saved.needed if name not in source.frame]:
        more = f" (and {len(absent) - 1} more)" if absent[1:] else ""
        raise InputError(
            f"The table has no column {absent[0]!r}{more}, which the model needs. {suggest(absent[0], source.frame)}"
        )
    made = {step: Schema.model_validate_json(schema) for step, schema in saved.made.items()}
    rows = clean(source, tuple(CleaningRule(**rule) for rule in saved.rules), like=made)
    if saved.derive is not None:
        rows = add_derived(rows, load_object(saved.derive, audit, "the saved model"), like=made)
    columns = {name: _column(rows, name, saved) for name in saved.categorical}
    count = len(rows.frame)
    everything = np.arange(count)
    table = Table(saved.task, columns, np.zeros(count), np.ones(count), everything)
    try:
        answer = saved.model.predict(Batch(table, tuple(columns), everything))
    except Exception as error:
        raise InputError(f"The model could not score these rows: {type(error).__name__}: {error}") from error
    return pd.DataFrame({"row": rows.numbers, **_outputs(answer, saved)}), source


def _column(rows: Source, name: str, saved: Saved) -> Column:
    values = rows.frame[name]
    if values.dtype.kind == "O" and not saved.categorical[name]:
        raise InputError(f"The column {name!r} holds text, and the model was trained on numbers. Correct its cells.")
    given = rows.as_given(name)
    if name in saved.categories:
        given = as_category(given, *saved.categories[name])
    return Column(values, given, saved.categorical[name], rows.written.get(name))


def _outputs(answer: Prediction, saved: Saved) -> dict[str, Any]:
    score = answer.score.astype(float)
    classes = saved.task.classes
    if not classes:
        return {"prediction": score}
    decided = answer.label if saved.threshold is None else (score >= saved.threshold).astype(int)
    labels = np.array([inert(label) for label in classes])[decided]
    if score.ndim == 1:
        return {"score": score, "prediction": labels}
    return {**{f"score_{label}": own for label, own in zip(classes, score.T, strict=True)}, "prediction": labels}
