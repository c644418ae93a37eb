"""The blocks that a study is made of."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from auditkit.errors import suggest

TaskName = Literal["binary", "multiclass", "regression"]
Method = Literal["tpe", "random", "grid", "gp"]
EffortName = Literal["quick", "standard", "thorough"]


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def comma_separated(value: Any) -> list[str]:
    return [name.strip().lower() for entry in listed(value) for name in str(entry).split(",")]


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


AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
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


class SplitSettings(Section):
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    repeats: Annotated[int, Field(ge=1, le=20)] = 1
    holdout: Annotated[float, Field(ge=0, le=0.5)] | None = None
    leave_one_out: bool = False
    row_order: bool = False
    gap: Annotated[int, Field(ge=0)] = 0
    splitter: str | None = None


class LeakageSettings(Section):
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
        if sum(rule is not None for rule in (self.costs, self.top_share, self.min_precision, self.min_recall)) > 1:
            raise ValueError("give one of costs, top_share, min_precision and min_recall, not several.")
        return self


class Range(Section):
    """One parameter of a search space: an interval or a list of choices."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False
    choices: tuple[Value, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _no_bare_list(cls, given: Any) -> Any:
        if isinstance(given, list | tuple):
            raise ValueError("a bare list could be choices or two ends. Write {choices: [...]} or {low: .., high: ..}.")
        return given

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
    method: Annotated[Method, AnyCase] = "tpe"
    compare: Annotated[tuple[Method, ...], BeforeValidator(listed)] = ()


def shorthand(key: str) -> BeforeValidator:
    """Lets a block be given as just the value of its main key."""
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str | float | int) else given)


class Round(Section):
    name: str
    columns: Names = ()
    table: Annotated[Data | None, shorthand("path")] = None
    key: Names = ()

    @model_validator(mode="after")
    def _has_columns(self) -> Self:
        if (self.table is None) != (not self.key) or not (self.columns or self.table):
            raise ValueError("give a round its columns, or a table and the key to join it on.")
        return self


class Clamp(Section):
    columns: Names
    low: float | None = None
    high: float | None = None


class CleaningRule(Section):
    """One cleaning rule. It looks at a row alone, so it can run before the split."""

    drop_copies: bool = False
    unify: Names = ()
    replace: dict[str, dict[str, str]] = {}
    absolute: Names = ()
    clamp: Clamp | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, given: Any) -> Any:
        return {given: True} if given == "drop_copies" else given

    @model_validator(mode="after")
    def _one(self) -> Self:
        if sum(bool(value) for _, value in self) != 1:
            raise ValueError("give each cleaning rule a list item of its own.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return self.unify or tuple(self.replace) or self.absolute or (self.clamp.columns if self.clamp else ())


class PassMarks(Section):
    score: float | None = None
    calibration: Share | None = None
    subgroup_gap: Annotated[float, Field(gt=0)] | None = None
    champion_gain: float | None = None
    """The least gain over the champion. Below 0, it is the loss that may be borne."""
    selection_ratio: Share | None = None
    recall_gap: Share | None = None
    false_alarm_gap: Share | None = None
    calibration_gap: Share | None = None

    @property
    def fairness(self) -> list[str]:
        """The marks that are set for protected groups."""
        names = ("selection_ratio", "recall_gap", "false_alarm_gap", "calibration_gap")
        return [name for name in names if getattr(self, name) is not None]


class Acceptance(Section):
    code: str
    columns: Names = ()
    severity: Annotated[Literal["warning", "critical"] | None, AnyCase] = None
    """The gravest that it covers."""
    reason: str


class About(Section):
    purpose: str | None = None
    owner: str | None = None
    data_origin: str | None = None
    prediction_moment: str | None = None
    limits: str | None = None
    monitoring: str | None = None
