"""What to audit: the schema of study.yml. Flags and the Python call build the same object."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from auditkit.errors import InputError
from auditkit.study.blocks import (
    About,
    Acceptance,
    AnyCase,
    CleaningRule,
    Data,
    EffortName,
    LeakageSettings,
    Names,
    PassMarks,
    Round,
    Section,
    SplitSettings,
    TaskName,
    Threshold,
    Tuning,
    comma_separated,
    listed,
    shorthand,
)
from auditkit.study.candidates import CandidateSpec


class Study(Section):
    title: str | None = None
    date: datetime.date | None = None
    data: Annotated[Data, shorthand("path")] = Data()
    test: Annotated[Data | None, shorthand("path")] = None
    target: str
    task: Annotated[TaskName | None, AnyCase] = None
    positive: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    drop: Names = ()
    keep: Names = ()
    categorical: Names = ()
    clean: tuple[CleaningRule, ...] = ()
    derive: str | None = None
    rounds: tuple[Round, ...] = ()
    model: str | None = None
    candidates: tuple[CandidateSpec, ...] = ()
    scores: Names = ()
    higher_is_safer: bool = False
    champion: str | None = None
    champion_scores: Names = ()
    champion_threshold: float | None = None
    metric: str | None = None
    goal: float | None = None
    plausible: tuple[float, float] | None = None
    pass_marks: PassMarks = PassMarks()
    subgroups: Names = ()
    protected: Names = ()
    monotonic: dict[str, Annotated[Literal["up", "down"], AnyCase]] = {}
    accept: tuple[Acceptance, ...] = ()
    checks: Names = ()
    only: Annotated[tuple[str, ...], BeforeValidator(comma_separated)] = ()
    about: About = About()
    bootstrap: Annotated[int, Field(ge=20, le=2000)] | None = None
    save_model: bool = False
    split: SplitSettings = SplitSettings()
    tuning: Tuning = Tuning()
    threshold: Annotated[Threshold, shorthand("current")] = Threshold()
    leakage: LeakageSettings = LeakageSettings()
    effort: Annotated[EffortName, AnyCase] = "standard"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.model, self.scores, self.candidates))) > 1:
            raise ValueError("give one of model, scores and candidates, not several.")
        if self.higher_is_safer and not self.scores:
            raise ValueError("higher_is_safer describes a column of scores, so name it under scores.")
        if self.scores and self.save_model:
            raise ValueError("with scores alone there is no model to save.")
        if len({spec.name for spec in self.candidates}) < len(self.candidates):
            raise ValueError("give each candidate a name of its own.")
        if self.weight and any(spec.resamples for spec in self.candidates):
            raise ValueError("sample weights cannot follow rows through a step that resamples them.")
        if self.save_model and self.only and "pr_threshold" not in self.only:
            raise ValueError("a saved model holds its threshold, so only must include pr_threshold.")
        if self.plausible and self.plausible[0] >= self.plausible[1]:
            raise ValueError("give plausible as [lowest, highest].")
        if self.pass_marks.subgroup_gap and not self.subgroups and not self.protected:
            raise ValueError("pass_marks.subgroup_gap needs the columns named under subgroups.")
        if self.pass_marks.fairness and not self.protected:
            raise ValueError(f"pass_marks.{self.pass_marks.fairness[0]} needs the columns named under protected.")
        if self.champion and self.champion_scores:
            raise ValueError("give champion or champion_scores, not both.")
        if self.scores and self.scores == self.champion_scores:
            raise ValueError("scores and champion_scores name the same column. Name the new model's and the old one's.")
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

    def with_settings(self, settings: dict[str, Any], origin: str = "The study") -> "Study":
        """This study with some settings replaced; blocks are merged key by key.

        `unavailable` and `confirmed` are short for those keys of `leakage`, and add to the study's own.
        """
        merged = self.model_dump(exclude_defaults=True)
        for key, value in settings.items():
            merged[key] = {**merged.get(key, {}), **value} if isinstance(value, dict) else value
        unavailable = listed(merged.pop("unavailable", None) or ())
        confirmed = merged.pop("confirmed", None) or {}
        if not isinstance(confirmed, dict):
            raise InputError(f"confirmed takes a reason for each column, as in {{'price': 'why'}}; got {confirmed!r}.")
        study = build_study(merged, origin)
        if not unavailable and not confirmed:
            return study
        leakage = {
            "unavailable": list(dict.fromkeys([*study.leakage.unavailable, *unavailable])),
            "confirmed": study.leakage.confirmed | confirmed,
        }
        return build_study(merged | {"leakage": leakage}, origin)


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
        elif first["type"].startswith("date"):
            problem = f"write it as year-month-day, such as 2027-03-14; got {first['input']!r}."
        elif first["type"] != "value_error":
            problem = f"{problem}, got {first['input']!r}."
        raise InputError(f"{origin}: {where + ': ' if where else ''}{problem}") from None
