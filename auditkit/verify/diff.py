"""What changed between two audits."""

import json
import math
import textwrap
from collections.abc import Iterator
from typing import Any

from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.catalogue import CHECKS
from auditkit.checks.check import Check
from auditkit.checks.leakage_ablation.evidence import Leakage
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.display.scores import metric_name, shown
from auditkit.display.text import digits, estimate, number, printable
from auditkit.results import AddedCheck, Results
from auditkit.results.records import Finding, NotRun
from auditkit.stats.estimates import Estimate

ABSENT = "not set"
UNSETTLED = "too close to call unpaired"
PAIRED = (
    "Results hold no rows, so these scores could not be paired, and a real gain can hide in their noise. For an answer,"
    " compare on the same rows: `auditkit run ... --champion OLD_MODEL`, or `--champion-scores COL`."
)
Place = tuple[str | int, ...]


def leaves(value: Any, path: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Every plain value in nested JSON, under the keys that lead to it."""
    if isinstance(value, dict | list) and value:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    elif path:
        yield path, value


def changes(old: Any, new: Any) -> list[str]:
    before = {path: json.dumps(value, ensure_ascii=False) for path, value in leaves(old)}
    after = {path: json.dumps(value, ensure_ascii=False) for path, value in leaves(new)}
    return [
        printable(f"{'.'.join(map(str, path))}: {before.get(path, ABSENT)} → {after.get(path, ABSENT)}")
        for path in before | after
        if before.get(path) != after.get(path)
    ]


def data_changes(old: Results, new: Results) -> list[str]:
    before = old.data
    after = new.data
    if before.sha256 == after.sha256:
        return []
    lines = [f"cells differ (SHA-256 {before.sha256[:12]} → {after.sha256[:12]})"]
    counted = {"rows", "classes"}
    lines += changes(*(side.model_dump(mode="json", include=counted) for side in (before, after)))
    columns = [{column.name: column for column in side.columns} for side in (before, after)]
    for verb, own, other in (("removed", *columns), ("added", *columns[::-1])):
        if names := [name for name in own if name not in other]:
            lines.append(printable(f"columns {verb}: {', '.join(names)}"))
    shared = [name for name in columns[0] if name in columns[1]]
    keys = {"role", "gaps"} if before.rows == after.rows else {"role"}
    return lines + changes(*({name: side[name].model_dump(include=keys) for name in shared} for side in columns))


def _scores(results: Results) -> dict[str, Estimate | None]:
    """As the report shows them, with a loss as a positive error."""
    metric = results.headline.metric
    label = metric_name(metric, results.headline.label)
    own: dict[str, Estimate | None] = {f"headline {label}": results.headline}
    others: dict[str, Estimate | None] = {}
    if isinstance(baseline := results.checks.get("baseline"), Baseline):
        own[f"cross-validated {label}"] = baseline.cross_validated
        others |= {metric_name(row.metric, row.label): shown(row.score, row.metric) for row in baseline.metrics[1:]}
    if isinstance(leakage := results.checks.get("leakage_ablation"), Leakage):
        own[f"{label} without the suspects"] = leakage.without_suspects
    if isinstance(threshold := results.checks.get("pr_threshold"), PrThreshold):
        chosen = threshold.points[0]
        others |= {"precision at the threshold": chosen.precision, "recall at the threshold": chosen.recall}
    return {name: shown(score, metric) for name, score in own.items() if score is not None} | others


def _move(was: Estimate, now: Estimate) -> str:
    """Against the noise of the two, taken as independent."""
    move = now.value - was.value
    noise = math.hypot(was.margin, now.margin)
    places = digits(was, now)
    if not (was.enough and now.enough):
        reading = "too few to judge"
    elif abs(move) > noise:
        reading = f"beyond noise of ±{number(noise, places)}"
    else:
        reading = f"{UNSETTLED} (±{number(noise, places)})"
    moved = number(move, places if round(move, places) else None, signed=True)
    return f"{estimate(was, places)} → {estimate(now, places)}; {moved}, {reading}"


def score_changes(old: Results, new: Results) -> list[str]:
    if (old.data.target, old.data.task, old.data.positive) != (new.data.target, new.data.task, new.data.positive):
        return ["not compared: the audits predict different things"]
    lines = []
    after = _scores(new)
    if old.headline.metric != new.headline.metric:
        lines.append(f"headline not compared: {old.headline.metric} → {new.headline.metric}")
    elif old.headline.basis != new.headline.basis:
        lines.append(f"the headline is scored on other rows: {old.headline.basis} → {new.headline.basis}")
    for name, was in _scores(old).items():
        now = after.get(name)
        if was is not None and now is not None and was.value != now.value:
            lines.append(f"{name}: {_move(was, now)}")
    return [printable(line) for line in lines]


def _named_findings(results: Results) -> dict[str, Finding]:
    return {finding.identity: finding for finding in results.findings}


def _standing(finding: Finding) -> str:
    return "accepted" if finding.accepted else finding.severity


def _looked_for(results: Results, code: str, other: Results) -> bool:
    """Whether the check that raises this code ran. If not, the finding's absence says nothing."""
    checks: list[Check | AddedCheck] = [*CHECKS, *results.added_checks, *other.added_checks]
    sections = [results.sections.get(check.name) for check in checks if code in check.codes]
    return all(section is not None and not (isinstance(section, NotRun) and section.applies) for section in sections)


def finding_changes(old: Results, new: Results) -> list[str]:
    before = _named_findings(old)
    after = _named_findings(new)
    lines = []
    for name, finding in before.items():
        if name not in after:
            fate = "gone" if _looked_for(new, finding.code, old) else "not tested again"
            lines.append(f"{fate}: {_standing(finding)} {name}")
        elif _standing(finding) != _standing(after[name]):
            lines.append(f"{name}: {_standing(finding)} → {_standing(after[name])}")
    for name, finding in after.items():
        if name not in before:
            fate = "new" if _looked_for(old, finding.code, new) else "not tested before"
            lines.append(f"{fate}: {_standing(finding)} {name}")
    return [printable(line) for line in lines]


def listing(title: str, lines: list[str], most: int | None = None) -> list[str]:
    more = [f"… and {len(lines) - most:,} more"] if most is not None and len(lines) > most else []
    return [f"{title}:", *(f"  {line}" for line in [*lines[:most], *more])] if lines else []


def diff(old: Results, new: Results) -> str:
    statuses = [{name: check.status for name, check in side.sections.items()} for side in (old, new)]
    scores = score_changes(old, new)
    parts = {
        "Verdict": [f"{old.verdict} → {new.verdict}"] if old.verdict != new.verdict else [],
        "Data": data_changes(old, new),
        "Study": changes(old.provenance.study, new.provenance.study),
        "Model": changes(*(side.model.model_dump(mode="json", exclude={"steps"}) for side in (old, new))),
        "Code and versions": changes(
            *(side.provenance.model_dump(include={"code", "versions"}) for side in (old, new))
        ),
        "Scores (unpaired)": scores,
        "Checks": changes(*statuses),
        "Findings": finding_changes(old, new),
    }
    lines = [line for title, found in parts.items() for line in listing(title, found, 30)]
    if not lines:
        others = changes(*(side.model_dump(mode="json") for side in (old, new)))
        others = [textwrap.shorten(line, 200) for line in others]
        return "\n".join(listing("Only these details changed", others, 10)) or "No change."
    if same := [title.partition(" (")[0].lower() for title, found in parts.items() if not found]:
        lines.append(f"Unchanged: {', '.join(same)}.")
    if any(UNSETTLED in line for line in scores):
        lines.append(PAIRED)
    return "\n".join(lines)
