"""The small records that every part of the stored results is made of."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from auditkit.stats.estimates import Difference, Estimate, Record
from auditkit.study.paths import value_without_paths

Severity = Literal["note", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "critical")
Parameter = bool | int | float | str | None
NAME_PATTERN = r"^[a-z][a-z0-9_]*$"
CODE_PATTERN = r"^[a-z][a-z0-9_]*\.[a-z0-9_]+$"
Words = Annotated[str | None, Field(exclude_if=lambda words: words is None)]
"""Plain text that stands in for a template. It travels with the results, so they render anywhere."""


class Accepted(Record):
    reason: str
    severity: Severity
    """What the finding was before the study accepted it."""


class Finding(Record):
    """A fact that asks for attention. Its wording is its own, or else that of the template of its code."""

    code: str = Field(pattern=CODE_PATTERN)
    severity: Severity
    columns: tuple[str, ...] = ()
    kind: str | None = None
    """Which variety of the code this is."""
    estimates: dict[str, Difference | Estimate] = {}
    facts: dict[str, Parameter] = {}
    accepted: Accepted | None = None
    graver_than_accepted: Annotated[bool, Field(exclude_if=lambda graver: not graver)] = False
    """The study accepts this code, but only for a lesser finding."""
    title: Words = None
    detail: Words = None
    remedy: Words = None

    @property
    def identity(self) -> str:
        """What makes it the same finding in another audit."""
        parts = (self.code, self.kind and f"({self.kind})", ", ".join(self.columns), self.facts.get("level"))
        return " ".join(str(part) for part in parts if part)


class Evidence(Record):
    """What a check that ran found."""

    status: Literal["done"] = "done"
    answer: Words = None
    in_doubt: bool = False
    """Whether it was computed with a leak that is still open and that the headline contains."""


class OpenEvidence(Evidence):
    """The evidence of a check whose code may not be at hand, with its fields as plain JSON."""

    model_config = ConfigDict(extra="allow")


class NotRun(Record):
    status: Literal["skipped", "failed"]
    reason: str
    applies: bool = True
    """False where there was nothing to ask, as against a question that went untested."""


Outcome = tuple[Evidence | NotRun, list[Finding]]


def plain(params: dict[str, Any]) -> dict[str, Parameter]:
    """Settings in a form that can be stored, and can travel."""
    return {
        name: value_without_paths(value if isinstance(value, Parameter) else str(value))
        for name, value in params.items()
    }
