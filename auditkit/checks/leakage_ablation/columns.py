"""Peel off the most-used columns, family by family, and watch the error grow."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.evidence import Peel
from auditkit.checks.leakage_ablation.probe import Names, Probe, both, growth, hurts, less
from auditkit.checks.leakage_ablation.screens import Family, combinations_of, flags_and_gaps, mean_encoded
from auditkit.data.splits import thin
from auditkit.results.records import Finding, Severity
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import SQUARED_ERROR
from auditkit.stats.ranks import rank_correlations
from auditkit.stats.scores import Score

QUIET_PEELS = 4
MOST_PEELS = 12
SCREENED_GROWTH = {"flags": 1.2, "gaps": 1.05, "mean_encoded": 1.1}
"""A screen has already shown the pattern of a leak, so a smaller growth, of squared error, confirms it."""


@dataclass(frozen=True, eq=False)
class Peeled:
    everything: Estimate
    peels: tuple[Peel, ...]
    overwhelming: set[str]
    """Suspects that leave so little error that no other leak could show beside them."""
    findings: list[Finding]


class _Peeler:
    def __init__(self, context: Context, probe: Probe, names: Names) -> None:
        self.context = context
        self.probe = probe
        self.names = names
        self.table = probe.table
        sample = thin(self.table, np.arange(len(self.table)), 2000, context.seed)
        self.alike = np.abs(rank_correlations(self.table.matrix(names, sample))) >= SHARED.family

    def score(self, names: Names, *present: Family) -> Score:
        """The probe on `names` and on the families, with whatever their members make together."""
        made = {"\0".join(family.names): family.combined for family in present if family.combined is not None}
        wanted = {*names, *(name for family in present for name in family.names)}
        return self.probe.with_columns(made).score((*(name for name in self.names if name in wanted), *made))

    def rest(self, families: list[Family]) -> Names:
        return less(self.names, {name for family in families for name in family.names})

    def family_of(self, head: str, among: Names) -> Family:
        """A column, its near copies, the one column it is made from, and what is made from any of these."""
        lineage = self.context.dataset.lineage
        columns = self.table.columns
        row = self.alike[self.names.index(head)]
        members = {head} | {
            name
            for name in among
            if row[self.names.index(name)] and not columns[name].categorical and not columns[head].categorical
        }
        if head in lineage and len(lineage[head].sources) == 1:
            members |= set(lineage[head].sources)
        members |= {name for name, made in lineage.items() if members & set(made.sources)}
        return Family(tuple(name for name in among if name in members))

    def screened(self) -> list[Family]:
        families: list[Family] = []
        for screen in (mean_encoded, flags_and_gaps, combinations_of):
            families += screen(self.table, self.rest(families))
        return families

    def peel(self, removed: list[Family]) -> tuple[list[Family], int]:
        """The families in the order peeled, and how many of them it took to reach the last jump."""
        peeled = list[Family]()
        last_jump = 0
        guess = self.table.task.guessing_error
        left = self.rest(removed)
        while left and len(peeled) < MOST_PEELS:
            before = self.score(left)
            no_room = before.shortfall * SHARED.suspect_growth > guess
            quiet = len(peeled) - last_jump >= QUIET_PEELS and before.shortfall > CUTOFFS.solved_error * guess
            if quiet or (no_room and len(peeled) > max(last_jump, 1)):
                break
            peeled.append(self.family_of(self.probe.most_used(left), left))
            left = self.rest(removed + peeled)
            if hurts(before, self.score(left), SHARED.suspect_growth):
                last_jump = len(peeled)
        return peeled, last_jump

    def carries(self, family: Family, rest: Names, crowded: bool) -> bool:
        """Whether the family restores what `rest` has lost, and stands out by itself."""
        with_it = self.score(rest, family)
        without = self.score(rest)
        guess = self.table.task.guessing_error
        factor = SCREENED_GROWTH.get(family.kind)
        # In an easy task many columns can stand in for each other, which makes none of them a leak.
        alone = self.score((), family).shortfall
        if (crowded or without.shortfall < CUTOFFS.solved_error * guess) and alone > min(
            without.shortfall / 2, CUTOFFS.overwhelming_error * guess
        ):
            others = less(self.names, family.names)
            if not hurts(self.score(others, family), self.score(others), SHARED.suspect_growth):
                return False
        if factor and hurts(with_it.under(SQUARED_ERROR), without.under(SQUARED_ERROR), factor):
            return True
        if not hurts(with_it, without, SHARED.suspect_growth):
            return False
        # Among many good columns, losing any one multiplies a small error. A leak also says much alone.
        return alone <= guess / 2 or growth(with_it, without) >= SHARED.suspect_growth**4

    def suspects(self, families: list[Family]) -> list[Family]:
        """Judge each family with the others out, so that twins cannot hide each other."""
        while True:
            rest = self.rest(families)
            # Peel away most of a table and its signal must run out, leak or no leak.
            crowded = len(families) > 2 and len(rest) < len(self.names) / 2
            verdicts = self.context.engine.each(partial(self.carries, rest=rest, crowded=crowded), families)
            if all(verdicts):
                return families
            families = [family for family, verdict in zip(families, verdicts, strict=True) if verdict]

    def finding(self, family: Family, suspects: list[Family]) -> Finding:
        context = self.context
        task = self.table.task
        others = [other for other in suspects if other is not family]
        rest = self.rest(suspects)
        alone = self.score((), family)
        with_it = self.score(rest, family)
        without = self.score(rest)
        rebuilt = alone.shortfall <= CUTOFFS.rebuilt_error * task.guessing_error
        severity: Severity = "critical" if rebuilt and growth(alone, without) >= CUTOFFS.rebuilt_growth else "warning"

        # The plainest account is of all the columns against all but these, where that shows the effect.
        masked = bool(others) and not hurts(
            self.score(rest, *suspects), self.score(rest, *others), SHARED.suspect_growth
        )
        out = {name for other in others for name in other.names} if masked else set()
        if others and not masked:
            with_it = self.score(rest, *suspects)
            without = self.score(rest, *others)
        offered = less(context.dataset.features, out)
        own_with = context.attainable_on(offered) if masked else context.selection.audited.score
        own_without = context.attainable_on(less(offered, family.names))
        by_audited = family.combined is None and hurts(own_with, own_without, 1.0)
        if by_audited:
            with_it = own_with
            without = own_without
        reasons = context.dataset.study.leakage.confirmed
        lineage = context.dataset.lineage
        confirmed = [name for name in family.names if name in reasons]
        settled = confirmed and all(
            name in reasons or (name in lineage and set(lineage[name].sources) & set(reasons)) for name in family.names
        )
        return Finding(
            code="leakage.preprocessing" if family.kind == "mean_encoded" else "leakage.feature",
            severity="note" if settled else severity,
            columns=family.names,
            kind=family.kind,
            estimates={**both(with_it, without, context if by_audited else None), "alone": alone.estimate()},
            facts={
                "by": "audited" if by_audited else "probe",
                "others_out": masked,
                "confirmed": reasons[confirmed[0]] if settled else None,
            },
        )


def peel_columns(context: Context, probe: Probe, names: Names) -> Peeled:
    peeler = _Peeler(context, probe, names)
    screened = peeler.screened()
    # What a screen wrongly holds out would distort the peeling, so it is put back unless it matters.
    while True:
        peeled, last_jump = peeler.peel(screened)
        suspects = peeler.suspects(screened + peeled[:last_jump])
        if all(family in suspects for family in screened):
            break
        screened = [family for family in screened if family in suspects]
    order = screened + peeled
    peels = []
    for place, family in enumerate(order):
        before = peeler.score(peeler.rest(order[:place]), *screened[place:])
        after = peeler.score(peeler.rest(order[: place + 1]), *screened[place + 1 :])
        peels.append(
            Peel(
                removed=family.names,
                score=after.estimate(),
                growth=growth(before, after),
                suspect=family in suspects,
            )
        )
    faint = CUTOFFS.overwhelming_error * probe.table.task.guessing_error
    overwhelming = {name for family in suspects if peeler.score((), family).shortfall < faint for name in family.names}
    findings = context.engine.each(lambda family: peeler.finding(family, suspects), suspects)
    return Peeled(peeler.score(names, *screened).estimate(), tuple(peels), overwhelming, findings)
