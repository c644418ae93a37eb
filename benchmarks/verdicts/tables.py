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


def by(records: Records, key: str) -> dict[str, Records]:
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

    by_task = [row(f"all, {task}", runs) for task, runs in sorted(by(records, "task").items())[1:]]
    header = ["Fault", "Named, at 3× or more", "under 1.5×", "1.5–2×", "2–3×", "3–6×", "over 6×"]
    return table(header, [*(row(kind, runs) for kind, runs in by(records, "kind").items()), *by_task])


def clean(records: Records) -> str:
    names = {"spread": "No dominant driver", "dominant": "An honest dominant driver"}
    rows = []
    for kind, name in names.items():
        runs = [{severity for *_, severity in record["raised"]} for record in records if record["kind"] == kind]
        rows.append([name, rate(bool(run) for run in runs), rate("critical" in run for run in runs)])
    return table(["Clean table", "Any warning", "Any critical"], rows)
