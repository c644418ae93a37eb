"""The stored format, results.json. It holds every number in the report."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from auditkit.cutoffs import Cutoffs
from auditkit.errors import InputError
from auditkit.results import evidence
from auditkit.results.records import Finding, NotRun, Record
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

    @property
    def failed(self) -> list[str]:
        return [name for name, check in self if check.status == "failed"]


class Results(Record):
    version: Literal[1] = Field(1, alias="schema")
    title: str
    verdict: Verdict
    headline: Headline
    findings: tuple[Finding, ...]
    data: DataSummary
    model: ModelSummary
    checks: Checks
    cutoffs: Cutoffs
    provenance: Provenance

    def to_json(self) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def verdict_of(findings: Iterable[Finding], checks: Checks) -> Verdict:
    severities = {finding.severity for finding in findings}
    if "critical" in severities:
        return "blocked"
    return "incomplete" if checks.failed else "questions" if "warning" in severities else "clear"


def parse_results(data: bytes, name: str) -> Results:
    try:
        stored = json.loads(data)
        version = stored["schema"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(
            f"{name} is not an audit's results. Give the results.json that `auditkit run` wrote."
        ) from None
    if isinstance(version, int) and version > SCHEMA:
        raise InputError(
            f"{name} has schema {version}, and this auditkit reads up to {SCHEMA}. Upgrade auditkit."
        )
    try:
        return Results.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{name} is damaged at {where}: {first['msg']}. Run the audit again.") from None


def load_results(path: Path) -> Results:
    """Read a results.json, or the one in a folder."""
    file = path / "results.json" if path.is_dir() else path
    try:
        return parse_results(file.read_bytes(), file.name)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
