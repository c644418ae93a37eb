"""Group a site's audits by model, and say what changed from each audit of a model to the next."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from auditkit.render.document import Templates, Worded
from auditkit.results import Results

WORST_FIRST = ("blocked", "incomplete", "questions", "clear")


@dataclass(frozen=True)
class Entry:
    """One audit on the site."""

    slug: str
    templates: Templates
    pdf: str | None
    """The name under which its PDF downloads; None if there is no PDF."""

    @property
    def results(self) -> Results:
        return self.templates.results

    @property
    def open_findings(self) -> dict[str, Worded]:
        raised = (worded for worded in self.templates.findings if worded.finding.severity != "note")
        return {worded.finding.identity: worded for worded in raised}


@dataclass(frozen=True)
class Step:
    """An audit beside the one before it."""

    entry: Entry
    changed: list[str]
    """Which of the table, the model and the study differ."""
    new: list[Worded]
    gone: list[Worded]


def _model_of(results: Results) -> tuple[str, ...]:
    """A study's title names its model. Without one, only audits of one kind of model on the same columns match."""
    if "title" in results.provenance.study:
        return results.title, results.data.target
    kind = "" if results.model.origin == "built_in" else results.model.name
    return results.title, kind, *sorted(column.name for column in results.data.columns)


def _changed(before: Results, after: Results) -> list[str]:
    def settings(results: Results) -> dict[str, object]:
        return {key: value for key, value in results.provenance.study.items() if key not in ("date", "data", "test")}

    def model(results: Results) -> tuple[object, ...]:
        return results.model.name, results.model.parameters, results.data.features, results.provenance.code

    differs = {
        "table": before.data.sha256 != after.data.sha256,
        "model": model(before) != model(after),
        "study": settings(before) != settings(after),
    }
    return [part for part in differs if differs[part]]


def _steps(entries: list[Entry]) -> list[Step]:
    steps = []
    for earlier, entry in zip([entries[0], *entries], entries, strict=False):
        before = earlier.open_findings
        after = entry.open_findings
        new = [worded for key, worded in after.items() if key not in before]
        gone = [worded for key, worded in before.items() if key not in after]
        steps.append(Step(entry, _changed(earlier.results, entry.results), new, gone))
    return steps


def histories(entries: Iterable[Entry]) -> list[list[Step]]:
    """For each model its audits, latest first. The model whose latest verdict is worst comes first."""
    by_model = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.results.provenance.date):
        by_model[_model_of(entry.results)].append(entry)
    found = [_steps(audits)[::-1] for audits in by_model.values()]
    return sorted(found, key=lambda steps: WORST_FIRST.index(steps[0].entry.results.verdict))
