"""The stored description of the data, the model and the run."""

import datetime
from typing import Any, Literal

from auditkit.results.records import Parameter
from auditkit.stats.estimates import Estimate, Record
from auditkit.study.blocks import TaskName

Role = Literal[
    "number",
    "category",
    "identifier",
    "text",
    "date",
    "constant",
    "empty",
    "target",
    "group",
    "time",
    "weight",
    "scores",
    "champion",
    "dropped",
    "unavailable",
    "unused",
]
Basis = Literal["holdout", "test_table", "cross_validation", "scores"]


class ColumnSummary(Record):
    name: str
    role: Role
    gaps: int
    distinct: int
    derived_from: tuple[str, ...] | None = None


class Conversion(Record):
    column: str | None
    text: str


class Preparing(Record):
    """What one step did to a table. The pairs are counts before and after."""

    step: str
    columns: tuple[str, ...] = ()
    cells: int = 0
    rows: tuple[int, int]
    width: tuple[int, int]


class SplitSummary(Record):
    kind: Literal["stratified", "grouped", "forward", "leave_one_out", "custom"]
    folds: int
    repeats: int
    unit: Literal["row", "group", "time"]
    training_rows: int
    holdout_rows: int
    holdout: Literal["share", "table", "none"]
    copies: int
    one_class_folds: int = 0
    folds_left_out: int = 0
    """Those of them that could not be fitted or scored, and are not counted in `folds`."""


class DataSummary(Record):
    rows: int
    task: TaskName
    target: str
    positive: str | None
    features: tuple[str, ...]
    classes: dict[str, int]
    target_quartiles: tuple[float, ...]
    columns: tuple[ColumnSummary, ...]
    conversions: tuple[Conversion, ...]
    steps: tuple[Preparing, ...]
    split: SplitSummary
    sha256: str


class Headline(Estimate):
    metric: str
    label: str
    basis: Basis
    rows: int
    constant: float
    """What a constant guess scores on the same rows."""


class AsItCame(Record):
    """A fitted model on the rows at hand. It may have been fitted on them, so this is an upper limit."""

    upper_limit: float
    rows: int
    threshold: float | None = None
    """What the study's rule picks on the model's own scores, where the report's figures are its clones'."""


class ModelSummary(Record):
    name: str
    origin: Literal["built_in", "candidate", "unfitted", "fitted", "cloned", "scores"]
    """Whose score the headline is. `fitted` is scored as it came; `cloned` came fitted, but with no test table."""
    parameters: dict[str, Parameter]
    adaptations: tuple[str, ...] = ()
    steps: tuple[Preparing, ...] = ()
    """A candidate's steps, as they went in its last training fold."""
    as_it_came: AsItCame | None = None
    threshold: float | None = None
    """The decision line that the user's model has of its own."""
    higher_is_safer: bool = False
    """Given scores were turned round: a probability p into 1 - p, and any other score s into -s."""
    libraries: dict[str, str] = {}
    warnings: tuple[str, ...] = ()
    """The kinds of warning that fitting the user's model raises, such as ConvergenceWarning."""


class Provenance(Record):
    date: datetime.date
    study: dict[str, Any]
    origin: Literal["study", "flags", "demo", "python"]
    flags: tuple[str, ...]
    """The keys of the study that were set when it was run, and not in its file."""
    command: str
    code: dict[str, str]
    """The SHA-256 of each file of code, or of a model, that the study names."""
    versions: dict[str, str]
    machine: dict[str, str] = {}
    """What else could move a last digit or a pixel. It matters only if a rerun comes out otherwise."""
