"""The benchmark's records as Markdown tables. Every rate carries its own standard error."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Records = list[dict[str, Any]]
STRONG = 3.0
BANDS = ((0, 1.5), (1.5, 2), (2, STRONG), (STRONG, 6), (6, np.inf))


def rate(outcomes: Iterable[Any]) -> str:
    hits = np.array(list(outcomes), dtype=float)
    if not len(hits):
        return "–"
    error = np.sqrt(hits.mean() * (1 - hits.mean()) / len(hits))
    return f"{hits.mean():.1%} ± {100 * error:.1f} ({len(hits)})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _by(records: Records, key: str) -> dict[str, Records]:
    groups = {
        name: [record for record in records if record[key] == name] for name in dict.fromkeys(r[key] for r in records)
    }
    return {**groups, "**All**": records}


def planted(records: Records) -> str:
    records = [record for record in records if "named" in record]

    def row(name: str, runs: Records) -> list[str]:
        bands = [[run["named"] for run in runs if low <= run["strength"] < high] for low, high in BANDS]
        strong = rate(run["named"] for run in runs if run["strength"] >= STRONG)
        return [name, strong, *(f"{sum(band)}/{len(band)}" for band in bands)]

    by_task = [row(f"all, {task}", runs) for task, runs in sorted(_by(records, "task").items())[1:]]
    header = ["Fault", "Named, at 3× or more", "under 1.5×", "1.5–2×", "2–3×", "3–6×", "over 6×"]
    return table(header, [*(row(kind, runs) for kind, runs in _by(records, "kind").items()), *by_task])


def clean(records: Records) -> str:
    names = {"spread": "No dominant driver", "dominant": "An honest dominant driver"}
    rows = []
    for kind, name in names.items():
        runs = [{severity for *_, severity in record["raised"]} for record in records if record["kind"] == kind]
        rows.append([name, rate(bool(run) for run in runs), rate("critical" in run for run in runs)])
    return table(["Clean table", "Any warning", "Any critical"], rows)


def _coverage(runs: Records, key: str, widths: bool) -> str:
    found = [run[key] for run in runs if run.get(key)]
    width = f", {np.median([entry[1] for entry in found]):.3f}" if found and widths else ""
    return rate(entry[0] for entry in found) + width


def audits(records: Records) -> str:
    groups = _by(records, "design")
    intervals = [
        [name, *(_coverage(runs, key, runs is not records) for key in ("headline", "precision", "recall"))]
        for name, runs in groups.items()
    ]
    decisions = [
        [
            name,
            rate(run["tuning"] == "stop" for run in runs),
            rate(run["longer"] > 1 for run in runs if "longer" in run),
            rate(run["regret"] <= 1 for run in runs if "regret" in run),
        ]
        for name, runs in groups.items()
    ]
    return (
        table(["Design", "Headline: covered, width", "Precision", "Recall"], intervals)
        + "\n"
        + table(
            ["Design", "Told to stop", "Stop was wrong", "Threshold's cost within noise of the best"],
            decisions,
        )
    )


def shuffled(records: Records) -> str:
    rows = [
        [name, *(rate(run[key] for run in runs) for key in ("better", "stable"))]
        for name, runs in _by(records, "design").items()
    ]
    return table(["Design", "Called better than chance", "Ranking called stable"], rows)


def gains(records: Records) -> str:
    for record in records:
        # The mean over many tables is the expected gain that each interval claims to cover.
        alike = [run for run in records if (run["design"], run["linear"]) == (record["design"], record["linear"])]
        record["truth"] = np.mean([run["gain"]["value"] for run in alike])
    rows = [
        [
            name,
            rate(run["gain"]["low"] <= run["truth"] <= run["gain"]["high"] for run in runs),
            "" if runs is records else f"{np.median([run['gain']['high'] - run['gain']['low'] for run in runs]):.3f}",
            *(rate(run[key]["verdict"] in ("better", "worse") for run in runs) for key in ("sets", "models")),
            f"{np.mean([run['truth'] / run['floor'] for run in runs]):.2f}",
            rate(run["gain"]["verdict"] == "better" for run in runs),
        ]
        for name, runs in _by(records, "design").items()
    ]
    header = [
        "Design",
        "Gain covered",
        "Width",
        "Equal sets called different",
        "Equal models called different",
    ]
    return table([*header, "True gain ÷ stated size", "Gain found"], rows)
