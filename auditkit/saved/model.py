"""What a saved model holds: the audited pipeline, its threshold, and how the training table was read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditkit.data.dataset import Dataset
from auditkit.data.task import Task
from auditkit.errors import FormatError
from auditkit.io.schema import ColumnType, Schema
from auditkit.models.recipe import Model
from auditkit.study.code import file_of

DERIVE_FILE = "model_features.py"


@dataclass(eq=False)
class Saved:
    """Apart from the model and the task, it holds plain values only."""

    model: Model
    task: Task
    threshold: float | None
    categorical: dict[str, bool]
    """The model's columns, in order."""
    categories: dict[str, tuple[list[Any], bool]]
    """For those that it was given as pandas categories, the levels and whether they are ordered."""
    needed: list[str]
    """The columns that raw rows must have."""
    schema: str
    made: dict[str, str]
    """`Source.schema` and `Source.made`, as JSON."""
    rules: list[dict[str, Any]]
    derive: str | None


def pack(dataset: Dataset, model: Model, threshold: float | None, folder: Path) -> tuple[Saved, dict[str, bytes]]:
    """Also returns the file of the derive function, if it is needed. The study's paths start from `folder`."""
    study = dataset.study
    columns = dataset.table.columns
    derives = any(name in dataset.lineage for name in dataset.features)
    derive, files = _derive_file(study.derive, folder) if derives else (None, {})
    sources = {source for made in dataset.lineage.values() for source in made.sources} if derives else set()
    used = {*dataset.features, *sources}
    given = {name: columns[name].given for name in dataset.features}
    private = {name for name in used if dataset.roles.get(name) in ("identifier", "text")}
    saved = Saved(
        model=model,
        task=dataset.table.task,
        threshold=threshold,
        categorical={name: columns[name].categorical for name in dataset.features},
        categories={
            name: (cells.cat.categories.tolist(), bool(cells.cat.ordered))
            for name, cells in given.items()
            if cells.dtype == "category"
        },
        needed=[name for name in columns if name in used and name not in dataset.lineage],
        schema=_stored(dataset.schema, used, private, skip_others=not derives),
        made={step: _stored(schema, used, private, skip_others=False) for step, schema in dataset.made.items()},
        rules=[rule.model_dump(exclude_defaults=True) for rule in study.clean],
        derive=derive,
    )
    return saved, files


def _derive_file(reference: str | None, folder: Path) -> tuple[str, dict[str, bytes]]:
    if reference is None:
        raise FormatError("The model was not saved: its derive function must be in a file that the study names.")
    file = file_of(reference, folder)
    if file is None:  # An installed module.
        return reference, {}
    return f"{DERIVE_FILE}:{reference.rpartition(':')[2]}", {DERIVE_FILE: file.read_bytes()}


def _stored(schema: Schema, used: set[str], private: set[str], skip_others: bool) -> str:
    """No cell of a private or an unused column is kept. Read as empty, an unused one cannot get a table refused."""
    columns = {name: kind for name, kind in schema.columns.items() if name in used}
    columns |= {name: kind.model_copy(update={"levels": ()}) for name, kind in columns.items() if name in private}
    if skip_others:
        columns |= {name: ColumnType(kind="empty") for name in schema.columns if name not in used}
    return schema.only(columns).model_dump_json(exclude_defaults=True)
