"""The stored format, results.json. It holds every number in the report."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationInfo, model_validator

from auditkit.results.marks import Mark
from auditkit.results.records import NAME_PATTERN, Evidence, Finding, NotRun, OpenEvidence
from auditkit.results.summary import DataSummary, Headline, ModelSummary, Provenance
from auditkit.stats.estimates import Record

SCHEMA = 2
Verdict = Literal["clear", "questions", "blocked", "incomplete"]


class Sections(Record):
    """Each check's evidence, or the reason why it did not run, under the check's name."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _typed(cls, given: Any, info: ValidationInfo) -> Any:
        """The context of the validation gives the model of each known check's evidence."""
        if not isinstance(given, dict):
            return given

        def typed(name: str, section: Any) -> Any:
            if isinstance(section, Evidence | NotRun):
                return section
            if isinstance(section, dict) and section.get("status") != "done":
                return NotRun.model_validate(section)
            return (info.context or {}).get(name, OpenEvidence).model_validate(section)

        return {name: typed(name, section) for name, section in given.items()}

    def get(self, name: str) -> Evidence | NotRun | None:
        """None where the audit is older than the check."""
        return (self.model_extra or {}).get(name)


class StoredCutoffs(Record):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, int | float]

    def __getitem__(self, name: str) -> float:
        return self.__pydantic_extra__[name]


class Picture(Record):
    caption: str
    png: str = Field(pattern=r"^[A-Za-z0-9+/]*={0,2}$")
    """In Base64."""


class StatedCutoff(Record):
    value: float
    meaning: str


class AddedCheck(Record):
    """All that a report needs of a team's own check, so that it renders without the check's code."""

    name: str = Field(pattern=NAME_PATTERN)
    title: str
    question: str
    codes: tuple[str, ...]
    cutoffs: dict[str, StatedCutoff] = {}
    pictures: tuple[Picture, ...] = ()


class Results(Record):
    version: Literal[2] = Field(2, alias="schema")
    title: str
    verdict: Verdict
    headline: Headline
    findings: tuple[Finding, ...]
    data: DataSummary
    model: ModelSummary
    checks: Sections
    review: Sections
    added_checks: tuple[AddedCheck, ...] = ()
    marks: tuple[Mark, ...]
    cutoffs: StoredCutoffs
    provenance: Provenance

    @property
    def sections(self) -> dict[str, Evidence | NotRun]:
        return dict([*self.checks, *self.review])

    @property
    def any_failed(self) -> bool:
        return any(section.status == "failed" for section in self.sections.values())

    def to_json(self) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def verdict_of(findings: Iterable[Finding], *, failed: bool, partial: bool) -> Verdict:
    """`partial` says that only some of the checks were asked for."""
    severities = {finding.severity for finding in findings}
    if "critical" in severities:
        return "blocked"
    if failed:
        return "incomplete"
    if "warning" in severities:
        return "questions"
    return "incomplete" if partial else "clear"
