"""The stored format, results.json. It holds every number in the report."""

import json
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, ValidationError

from auditkit.cutoffs import Cutoffs
from auditkit.errors import InputError
from auditkit.results import evidence
from auditkit.results.records import Finding, NotRun, Record
from auditkit.results.review import Calibration, Mark, Shift, Subgroups
from auditkit.results.summary import DataSummary, Headline, ModelSummary, Provenance

SCHEMA = 1
Verdict = Literal["clear", "questions", "blocked", "incomplete"]


class Checks(Record):
    baseline: evidence.Baseline | NotRun
    leakage_ablation: evidence.Leakage | NotRun
    noise_floor: evidence.NoiseFloor | NotRun
    feature_rounds: evidence.FeatureRounds | NotRun
    tuning_plateau: evidence.TuningPlateau | NotRun
    shap_stability: evidence.ShapStability | NotRun
    pr_threshold: evidence.PrThreshold | NotRun


class Review(Record):
    """Further sections, from the predictions that the checks have already made."""

    calibration: Calibration | NotRun
    subgroups: Subgroups | NotRun
    shift: Shift | NotRun


def any_failed(*groups: Checks | Review) -> bool:
    return any(check.status == "failed" for group in groups for _, check in group)


class Results(Record):
    version: Literal[1] = Field(1, alias="schema")
    title: str
    verdict: Verdict
    headline: Headline
    findings: tuple[Finding, ...]
    data: DataSummary
    model: ModelSummary
    checks: Checks
    review: Review
    marks: tuple[Mark, ...]
    cutoffs: Cutoffs
    provenance: Provenance

    def to_json(self) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def verdict_of(findings: Iterable[Finding], failed: bool) -> Verdict:
    severities = {finding.severity for finding in findings}
    if "critical" in severities:
        return "blocked"
    return "incomplete" if failed else "questions" if "warning" in severities else "clear"


def parse_results(data: bytes, name: str) -> Results:
    try:
        stored = json.loads(data)
        version = stored["schema"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(
            f"{name} is not an audit's results. Give the results.json that `auditkit run` wrote."
        ) from None
    if isinstance(version, int) and version > SCHEMA:
        raise InputError(f"{name} has schema {version}, and this auditkit reads up to {SCHEMA}. Upgrade auditkit.")
    try:
        return Results.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{name} is damaged at {where}: {first['msg']}. Run the audit again.") from None
