"""Turn the checks' outcomes into results: pass marks, acceptances and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditkit.checks.battery import failure
from auditkit.checks.catalogue import CHECKS, CUTOFFS
from auditkit.checks.check import Check
from auditkit.checks.gate import accept, judge_marks
from auditkit.checks.leakage_ablation.evidence import Leakage, inflates_headline
from auditkit.display.drawing import as_picture
from auditkit.results import AddedCheck, Results, Sections, StatedCutoff, StoredCutoffs, verdict_of
from auditkit.results.records import SEVERITIES, Evidence, Finding, NotRun, Outcome
from auditkit.results.summary import DataSummary, Headline, ModelSummary, Provenance
from auditkit.stats.cutoffs import Cutoffs
from auditkit.study import Study


@dataclass(frozen=True)
class Subject:
    """What was audited, and how it scored."""

    study: Study
    data: DataSummary
    model: ModelSummary
    headline: Headline
    provenance: Provenance


def _worst_first(finding: Finding) -> tuple[int, bool, bool]:
    # Among equals a leak comes first, since it puts every other figure in doubt.
    return -SEVERITIES.index(finding.severity), finding.accepted is None, not finding.code.startswith("leakage.")


def _doubted(section: Evidence | NotRun) -> Evidence | NotRun:
    if isinstance(section, NotRun | Leakage):
        return section
    return section.model_copy(update={"in_doubt": True})


def _judge(subject: Subject, checks: Sequence[Check], outcomes: dict[str, Outcome]) -> Results:
    study = subject.study
    sections = {check.name: outcomes[check.name][0] for check in checks}
    marks, findings = judge_marks(study, subject.headline, Sections.model_validate(sections))
    findings += [finding for _, found in outcomes.values() for finding in found]
    findings = sorted((accept(finding, study.accept) for finding in findings), key=_worst_first)
    if any(finding.severity != "note" and inflates_headline(finding) for finding in findings):
        sections = {name: _doubted(section) for name, section in sections.items()}
    core = Sections.model_validate({check.name: sections[check.name] for check in checks if check.core})
    review = Sections.model_validate({check.name: sections[check.name] for check in checks if not check.core})
    failed = any(evidence.status == "failed" for evidence, _ in outcomes.values())
    partial = bool(study.only) and len(set(study.only)) < len(checks)
    return Results(
        title=study.title or f"Audit of a model of {study.target}",
        verdict=verdict_of(findings, failed=failed, partial=partial),
        headline=subject.headline,
        findings=tuple(findings),
        data=subject.data,
        model=subject.model,
        checks=core,
        review=review,
        marks=marks,
        cutoffs=StoredCutoffs.model_validate(CUTOFFS),
        provenance=subject.provenance,
    )


def _stated(cutoffs: Cutoffs) -> dict[str, StatedCutoff]:
    fields = type(cutoffs).model_fields
    return {name: StatedCutoff(value=value, meaning=fields[name].description or name) for name, value in cutoffs}


def results_of(subject: Subject, checks: Sequence[Check], outcomes: dict[str, Outcome]) -> Results:
    """A team's checks are drawn here, while their code is at hand."""
    results = _judge(subject, checks, outcomes)
    added = []
    for check in checks[len(CHECKS) :]:
        evidence, findings = outcomes[check.name]
        charts = check.figures if evidence.status == "done" else ()
        try:
            evidence.model_dump_json()
            pictures = tuple(as_picture(chart, results, check.name) for chart in charts)
        except (Exception, SystemExit) as error:
            return results_of(subject, checks, {**outcomes, check.name: (failure(check, error)[0], findings)})
        added.append(
            AddedCheck(
                name=check.name,
                title=check.heading,
                question=check.question,
                codes=tuple(check.codes),
                cutoffs=_stated(check.cutoffs),
                pictures=pictures,
            )
        )
    return results.model_copy(update={"added_checks": tuple(added)})
