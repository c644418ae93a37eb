"""Run a part's cases on generated and on real tables, and give each one's rate."""

from collections.abc import Callable, Sequence

from benchmarks.review.specimens import sources
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import rate, table


def rates(runner: Resumable, work: Callable[[str, str, int], bool | None], cases: Sequence[str], what: str) -> str:
    """`work` takes a case, a source and a seed. It gives None where the case cannot be made."""
    rows = []
    for case in cases:
        by_source = [runner.map(work, [(case, source, seed) for seed in range(runner.runs)]) for source in sources()]
        rows.append([case, *(rate(hit for hit in hits if hit is not None) for hits in by_source)])
    return table([what, *(source.capitalize() for source in sources())], rows)
