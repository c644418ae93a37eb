"""Does the model serve every named group alike?"""

from itertools import pairwise

import numpy as np
from scipy.special import ndtri

from auditkit.checks.check import not_applicable
from auditkit.checks.context import Context
from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Subgroup, Subgroups
from auditkit.data.table import Column
from auditkit.data.target import spell
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.selection.threshold import choose
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import TAIL, Z, difference, ratio
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Design, Score, compare

MOST_LEVELS = 12


def _levels(column: Column) -> list[tuple[str | None, Array]]:
    """Each level's name and rows. A measure is cut at its quartiles; levels too rare to name are pooled."""
    codes = column.codes
    numbers = column.numbers
    if column.categorical or column.distinct <= MOST_LEVELS:
        common = np.sort(np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[:MOST_LEVELS])
        found = [(spell(column.levels[code]), codes == code) for code in common]
    else:
        dated = column.values.dtype.kind == "M"
        quartiles = np.nanquantile(numbers, [0.25, 0.5, 0.75])
        cuts = np.unique(quartiles // 86400 * 86400 if dated else [float(f"{cut:.3g}") for cut in quartiles])
        shown = [str(np.datetime64(int(cut), "s"))[:10] if dated else f"{cut:,.10g}" for cut in cuts]
        names = [f"under {shown[0]}", *(f"{a} to under {b}" for a, b in pairwise(shown)), f"{shown[-1]} and over"]
        band = np.searchsorted(cuts.astype(numbers.dtype), numbers, side="right")
        found = [(name, (band == place) & (codes >= 0)) for place, name in enumerate(names)]
    named: list[tuple[str | None, Array]] = [
        (name, mask) for name, mask in [*found, ("missing", codes < 0)] if mask.sum() >= SHARED.judge_rows
    ]
    rest = ~np.any([np.zeros(len(codes), dtype=bool), *(mask for _, mask in named)], axis=0)
    return [*named, (None, rest)] if rest.any() else named


def applies(context: Context) -> NotRun | None:
    if not context.dataset.study.subgroups:
        return not_applicable("The study names no subgroups.")
    return None


def run(context: Context) -> Outcome:
    dataset = context.dataset
    judged = context.evaluation.judged
    task = dataset.table.task
    rows = judged.scored
    metric = dataset.metric
    threshold = (
        choose(Scored.join(context.out_of_fold.parts), dataset.study.threshold)[0] if task.name == "binary" else None
    )
    decided = rows.label if threshold is None else rows.score >= np.float64(threshold)
    cells = [(name, *level) for name in dataset.study.subgroups for level in _levels(judged.column(name))]

    def score(mask: Array) -> Score | None:
        scarce = task.scarce(rows.y[mask])
        judgeable = scarce >= SHARED.judge_rows and np.ptp(rows.y[mask]) > 0
        return Score(metric, (rows.take(mask),), Design(scarce, judged.inflation)) if judgeable else None

    def share(hit: Array, mask: Array, applies: bool) -> Estimate | None:
        if not applies or mask.sum() < SHARED.judge_rows:
            return None
        return ratio((rows.weights * hit)[mask], rows.weights[mask], rows.units[mask], judged.inflation)

    pairs = [(score(mask), score(~mask)) for _, _, mask in cells]
    # Bonferroni: among many groups, one is bound to look weak by chance.
    widening = float(ndtri(1 - TAIL / max(sum(map(all, pairs)), 1))) / Z
    groups = []
    for (name, level, mask), (own, rest) in zip(cells, pairs, strict=True):
        gap: Difference | None = None
        weak = False
        if own and rest:
            plain = compare(own, rest, paired=False)
            gap = difference(plain.value, plain.margin * widening, own.design.scarce)
            weak = gap.verdict == "worse" and own.shortfall >= CUTOFFS.subgroup_growth * rest.shortfall
        groups.append(
            Subgroup(
                column=name,
                level=level,
                rows=int(mask.sum()),
                score=own.estimate() if own else None,
                against_rest=gap,
                error_rate=share(decided != rows.y, mask, task.classifies),
                selection_rate=share(decided, mask, threshold is not None),
                weak=weak,
            )
        )
    gaps = [group.against_rest for group in groups if group.against_rest]
    largest = None
    if gaps:
        value, low, high = (max(-min(getattr(gap, end) for gap in gaps), 0.0) for end in ("value", "high", "low"))
        largest = Estimate(value=value, low=low, high=high)
    findings = [
        Finding(
            code="subgroups.weak",
            severity="warning",
            columns=(group.column,),
            estimates={"score": group.score, "gap": group.against_rest},
            facts={"level": group.level},
        )
        for group in groups
        if group.weak and group.score and group.against_rest
    ]
    return Subgroups(groups=tuple(groups), threshold=threshold, largest_gap=largest), findings
