"""What changed between two audits."""

import json
import math
from collections.abc import Iterator
from typing import Any

from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.leakage_ablation.evidence import Leakage
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.display.text import digits, estimate, number, printable
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

ABSENT = "not set"


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value in nested JSON, under its dotted path."""
    if isinstance(value, dict | list) and value:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}.{key}" if path else str(key))
    elif path:
        yield path, value


def changes(old: Any, new: Any) -> list[str]:
    before = dict(leaves(old))
    after = dict(leaves(new))

    def shown(side: dict[str, Any], path: str) -> str:
        return json.dumps(side[path], ensure_ascii=False) if path in side else ABSENT

    pairs = ((path, shown(before, path), shown(after, path)) for path in {**before, **after})
    return [printable(f"{path}: {was} → {now}") for path, was, now in pairs if was != now]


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
    label = results.headline.label
    scores: dict[str, Estimate | None] = {f"headline {label}": results.headline}
    if isinstance(baseline := results.checks.get("baseline"), Baseline):
        scores[f"cross-validated {label}"] = baseline.cross_validated
        scores |= {row.label: row.score for row in baseline.metrics[1:]}
    if isinstance(leakage := results.checks.get("leakage_ablation"), Leakage):
        scores[f"{label} without the suspects"] = leakage.without_suspects
    if isinstance(threshold := results.checks.get("pr_threshold"), PrThreshold):
        chosen = threshold.points[0]
        scores |= {"precision at the threshold": chosen.precision, "recall at the threshold": chosen.recall}
    return scores


def score_changes(old: Results, new: Results) -> list[str]:
    """Each score's move against the noise of the two, taken as independent."""
    if (old.data.target, old.data.task, old.data.positive) != (new.data.target, new.data.task, new.data.positive):
        return ["not compared: the audits predict different things"]
    lines = []
    after = _scores(new)
    if old.headline.metric != new.headline.metric:
        lines.append(printable(f"headline not compared: {old.headline.metric} → {new.headline.metric}"))
    for name, was in _scores(old).items():
        if was is None or (now := after.get(name)) is None or was.value == now.value:
            continue
        move = now.value - was.value
        noise = math.hypot(was.margin, now.margin)
        places = digits(was, now)
        reading = "within noise" if abs(move) <= noise else "beyond noise"
        reading = f"{reading} of ±{number(noise, places)}" if was.enough and now.enough else "too few to judge"
        moved = number(move, places if round(move, places) else None, signed=True)
        lines.append(printable(f"{name}: {estimate(was, places)} → {estimate(now, places)}; {moved}, {reading}"))
    return lines


def finding_changes(old: Results, new: Results) -> list[str]:
    def named(results: Results) -> dict[str, str]:
        found: dict[str, str] = {}
        for f in results.findings:
            parts = (f.code, f.kind and f"({f.kind})", ", ".join(f.columns), f.facts.get("level"))
            found[" ".join(str(part) for part in parts if part)] = "accepted" if f.accepted else f.severity
        return found

    before = named(old)
    after = named(new)
    lines = [f"gone: {severity} {name}" for name, severity in before.items() if name not in after]
    lines += [f"new: {severity} {name}" for name, severity in after.items() if name not in before]
    lines += [f"{name}: {before[name]} → {now}" for name, now in after.items() if before.get(name, now) != now]
    return [printable(line) for line in lines]


def listing(title: str, lines: list[str], most: int | None = None) -> list[str]:
    more = [f"… and {len(lines) - most:,} more"] if most is not None and len(lines) > most else []
    return [f"{title}:", *(f"  {line}" for line in [*lines[:most], *more])] if lines else []


def diff(old: Results, new: Results) -> str:
    statuses = [{name: check.status for name, check in side.sections.items()} for side in (old, new)]
    parts = {
        "Verdict": [f"{old.verdict} → {new.verdict}"] * (old.verdict != new.verdict),
        "Data": data_changes(old, new),
        "Study": changes(old.provenance.study, new.provenance.study),
        "Model": changes(*(side.model.model_dump(mode="json", exclude={"steps"}) for side in (old, new))),
        "Code and versions": changes(
            *(side.provenance.model_dump(include={"code", "versions"}) for side in (old, new))
        ),
        "Scores (unpaired: results hold no rows, so a small real change can read as noise)": score_changes(old, new),
        "Checks": changes(*statuses),
        "Findings": finding_changes(old, new),
    }
    lines = [line for title, found in parts.items() for line in listing(title, found, 30)]
    if not lines:
        others = changes(*(side.model_dump(mode="json") for side in (old, new)))
        return "\n".join(listing("Only these details changed", others, 10)) or "No change."
    same = [title.partition(" (")[0].lower() for title, found in parts.items() if not found]
    return "\n".join([*lines, *([f"Unchanged: {', '.join(same)}."] if same else [])])
