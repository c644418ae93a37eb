"""What a check is. Ours and a team's own are made the same way."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from auditkit.display.drawing import Chart
from auditkit.results.records import Evidence, NotRun, Outcome
from auditkit.stats.cutoffs import Cutoffs

if TYPE_CHECKING:
    from auditkit.checks.context import Context

NO_MODEL = "Only scores were given, so there is no model to refit."


def not_applicable(reason: str) -> NotRun:
    """There is nothing to ask."""
    return NotRun(status="skipped", reason=reason, applies=False)


def not_tested(reason: str) -> NotRun:
    """The question stands, but the check could not look."""
    return NotRun(status="skipped", reason=reason)


def deferred(check: str, function: str) -> Callable[["Context"], Any]:
    """A function of a check's run.py, imported when called, so that opening a report loads no learning library."""

    def call(context: "Context") -> Any:
        return getattr(importlib.import_module(f"{check}.run"), function)(context)

    return call


def always(context: "Context") -> NotRun | None:
    return None


def needs_model(context: "Context") -> NotRun | None:
    return None if context.refittable else not_tested(NO_MODEL)


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    """Its key in results.json, and the name of its folder of templates."""
    question: str
    run: Callable[["Context"], Outcome | NotRun]
    title: str | None = None
    """The heading of its section; by default, its name."""
    evidence: type[Evidence] = Evidence
    codes: Sequence[str] = ()
    """Those of the findings that it may raise."""
    cutoffs: Cutoffs = field(default_factory=Cutoffs)
    applies: Callable[["Context"], NotRun | None] = always
    """Gives None if the check should run, and otherwise the reason why not."""
    figures: Sequence[Chart] = ()
    core: bool = False
    """Whether it is one of the seven, which are stored under `checks`. The rest are stored under `review`."""
    place: int = 1000
    """Built-in checks are listed in the order of this number."""

    @property
    def heading(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()
