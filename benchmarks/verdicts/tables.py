"""The benchmark's records as Markdown tables. Every rate carries its own standard error."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Records = list[dict[str, Any]]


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
