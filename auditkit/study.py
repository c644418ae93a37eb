"""What to audit: the schema of study.yml. Flags and the Python call build the same object."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from auditkit.errors import InputError, suggest

TaskName = Literal["binary", "multiclass", "regression"]
EffortName = Literal["quick", "standard", "thorough"]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _typed(value: Any) -> Any:
    """Study files are read as plain text, so free-form values get their YAML type back here."""
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    try:
        number = float(value)
    except ValueError:
        return {"true": True, "false": False}.get(value.lower(), value)
    return int(value) if value.lstrip("+-").isdigit() else number


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Value = Annotated[Any, BeforeValidator(_typed)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    """A block of study.yml: frozen, and strict about its keys."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return {key: value for key, value in given.items() if value not in (None, "")}


class ReadOptions(Section):
    """How to read a file whose form cannot be told from its contents."""

    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header: Annotated[int, Field(ge=0)] | None = None
    """The line that holds the column names, from 1; 0 when there is none."""
    day_first: bool | None = None
    missing: Names = ()
    sheet: str | None = None
    table: str | None = None
    query: str | None = None


class Data(ReadOptions):
    path: str | None = None
    generator: str | None = None
    arguments: dict[str, Value] = {}
    source: str | None = None


class Split(Section):
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    repeats: Annotated[int, Field(ge=1, le=20)] = 1
    holdout: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    leave_one_out: bool = False
    row_order: bool = False
    gap: Annotated[int, Field(ge=0)] = 0
    splitter: str | None = None


class Round(Section):
    name: str
    columns: Annotated[Names, Field(min_length=1)]


class Leakage(Section):
    unavailable: Names = ()
    confirmed: dict[str, Annotated[str, Field(min_length=1)]] = {}


class Costs(Section):
    false_positive: Annotated[float, Field(gt=0)]
    false_negative: Annotated[float, Field(gt=0)]


class Threshold(Section):
    current: float | None = None
    costs: Costs | None = None
    top_share: Share | None = None
    min_precision: Share | None = None
    min_recall: Share | None = None

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if (
            sum(
                rule is not None for rule in (self.costs, self.top_share, self.min_precision, self.min_recall)
            )
            > 1
        ):
            raise ValueError("give one of costs, top_share, min_precision and min_recall, not several.")
        return self


class Range(Section):
    """One parameter of a search space: an interval or a list of choices."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False
    choices: tuple[Value, ...] = ()

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.choices:
            if self.low is not None or self.high is not None:
                raise ValueError("give choices, or low and high, not both.")
        elif self.low is None or self.high is None or self.low >= self.high:
            raise ValueError("give choices, or low and high with low the smaller.")
        elif self.log and self.low <= 0:
            raise ValueError("a log range needs low above 0.")
        return self


class Tuning(Section):
    trials: Annotated[int, Field(ge=2, le=10_000)] | None = None
    space: dict[str, Range] = {}


def _shorthand(key: str) -> BeforeValidator:
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str | float | int) else given)


class Study(Section):
    title: str | None = None
    date: datetime.date | None = None
    data: Annotated[Data, _shorthand("path")] = Data()
    test: Annotated[Data | None, _shorthand("path")] = None
    target: str
    task: TaskName | None = None
    positive: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    drop: Names = ()
    keep: Names = ()
    categorical: Names = ()
    derive: str | None = None
    rounds: tuple[Round, ...] = ()
    model: str | None = None
    scores: Names = ()
    metric: str | None = None
    goal: float | None = None
    split: Split = Split()
    tuning: Tuning = Tuning()
    threshold: Annotated[Threshold, _shorthand("current")] = Threshold()
    leakage: Leakage = Leakage()
    effort: EffortName = "standard"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.model and self.scores:
            raise ValueError("give a model or its scores, not both.")
        if self.time and self.split.row_order:
            raise ValueError("give a time column or split.row_order, not both.")
        if self.split.gap and not self.forward:
            raise ValueError("split.gap needs a time column or split.row_order.")
        if self.forward and (self.split.repeats > 1 or self.split.leave_one_out):
            raise ValueError("folds that run forward in time cannot be repeated or leave one out.")
        return self

    @property
    def forward(self) -> bool:
        return self.time is not None or self.split.row_order

    def with_settings(self, settings: dict[str, Any]) -> "Study":
        """This study with some settings replaced; blocks are merged key by key."""
        merged = self.model_dump(exclude_defaults=True)
        for key, value in settings.items():
            merged[key] = {**merged.get(key, {}), **value} if isinstance(value, dict) else value
        return build_study(merged)


def build_study(settings: Any, origin: str = "The study") -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            problem = "this key is required."
        elif first["type"] in ("model_type", "dict_type"):
            problem = "expected lines of the form key: value."
        elif first["type"] != "value_error":
            problem = f"{problem}, got {first['input']!r}."
        raise InputError(f"{origin}: {where + ': ' if where else ''}{problem}") from None


class _TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, so that a label `no` or a column `010` stays as typed."""

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> Any:
        unset = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("null", "~")
        return None if unset else super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_study(path: Path) -> tuple[Study, Path]:
    """Read a study file or folder. Returns the study and the folder that its paths start from."""
    file = path / "study.yml" if path.is_dir() else path
    try:
        settings = yaml.load(file.read_bytes(), Loader=_TextLoader)
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Check the path, or start a study with `auditkit init`."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{file.name}{line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    return build_study(settings, file.name), file.parent
