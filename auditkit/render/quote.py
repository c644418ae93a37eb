"""The one score that a reader should quote. It is the headline, unless a finding shows that to be flattered."""

from dataclasses import dataclass, replace
from typing import Literal

from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.leakage_ablation.evidence import Leakage, inflates_headline
from auditkit.display.scores import metric_name
from auditkit.results import Results
from auditkit.results.records import Finding
from auditkit.stats.estimates import Estimate

Reason = Literal["headline", "suspects", "groups", "duplicates", "time", "too_good"]
BETWEEN_ROWS: dict[str, Reason] = {
    "leakage.groups": "groups",
    "leakage.duplicates": "duplicates",
    "leakage.time": "time",
}


@dataclass(frozen=True)
class Quote:
    score: Estimate
    reason: Reason
    metric: str
    name: str
    constant: float
    """What a plain guess scores."""
    columns: tuple[str, ...] = ()
    stand_in: bool = False
    """Whether a stand-in for the model earned it."""
    still_flattered: bool = False
    """Whether it leaves out the suspect columns, but still holds a leak between rows."""


def _flatters_headline(finding: Finding) -> bool:
    """Whether this is a leak between rows that the audit's own split lets through."""
    return finding.code in BETWEEN_ROWS and inflates_headline(finding) and "without" in finding.estimates


def quote_of(results: Results) -> Quote:
    headline = results.headline
    leakage = results.checks.get("leakage_ablation")
    baseline = results.checks.get("baseline")

    def of_the_model(score: Estimate, reason: Reason, columns: tuple[str, ...] = ()) -> Quote:
        name = metric_name(headline.metric, headline.label)
        return Quote(score, reason, headline.metric, name, headline.constant, columns)

    loose = [finding for finding in results.findings if _flatters_headline(finding)]
    if isinstance(leakage, Leakage):
        if leakage.without_suspects is not None:
            quote = of_the_model(leakage.without_suspects, "suspects", leakage.suspects)
            return replace(quote, still_flattered=bool(loose))
        if loose:
            worst = min(loose, key=lambda finding: finding.estimates["without"].value)
            score = worst.estimates["without"]
            reason = BETWEEN_ROWS[worst.code]
            if worst.facts.get("by") == "audited":
                return of_the_model(score, reason, worst.columns)
            metric, constant = ("roc_auc", 0.5) if results.data.classes else ("r2", 0.0)
            return Quote(score, reason, metric, leakage.label, constant, worst.columns, stand_in=True)
    too_good = any(f.code == "baseline.too_good" and f.severity != "note" for f in results.findings)
    if too_good and isinstance(baseline, Baseline):
        return of_the_model(baseline.cross_validated, "too_good")
    return of_the_model(headline, "headline")
