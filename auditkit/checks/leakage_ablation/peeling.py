"""Peel off the most-used columns, family by family, and watch the error grow."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.evidence import Peel
from auditkit.checks.leakage_ablation.pairs import combinations_of
from auditkit.checks.leakage_ablation.probe import Names, Probe, growth, hurts, less
from auditkit.checks.leakage_ablation.screens import Family, flags_and_gaps, mean_encoded, members_of
from auditkit.checks.leakage_ablation.solo import Solo
from auditkit.data.splits import thin
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import SQUARED_ERROR, Scored
from auditkit.stats.ranks import rank_correlations
from auditkit.stats.scores import Score

FEWEST_QUIET_PEELS = 2
QUIET_PEELS = 4
MOST_PEELS = 12
CORRELATED_ROWS = 2000
SMALLEST_BLOCK = 3
BLOCKS_TRIED = 2
SCREENED_GROWTH = {"flags": CUTOFFS.flag_growth, "gaps": CUTOFFS.gap_growth, "mean_encoded": CUTOFFS.encoding_growth}
"""A screen has already shown the pattern of a leak, so a smaller growth, of squared error, confirms it."""


@dataclass(frozen=True, eq=False)
class Search:
    removed: list[Family]
    """In the order in which they were taken out."""
    suspects: list[Family]
    screened: list[Family]
    """All that the screens held out at first."""


class Peeler:
    """Searches some columns for leaks of the target, or of one class."""

    def __init__(self, context: Context, solo: Solo, names: Names, *, whole_target: bool = True) -> None:
        self.context = context
        self.solo = solo
        self.table = solo.table
        self.probe = Probe.of(context, solo.table)
        self.names = names
        self.whole_target = whole_target
        sample = thin(self.table, np.arange(len(self.table)), CORRELATED_ROWS, context.seed)
        self._alike = np.abs(rank_correlations(self.table.matrix(names, sample))) >= SHARED.family
        self._scores: dict[Names, Score] = {}

    def score(self, names: Names, *present: Family) -> Score:
        """The probe on `names` and on the families, with whatever their members make together."""
        made = {"\0".join(family.names): family.combined for family in present if family.combined is not None}
        wanted = {*names, *members_of(present)}
        columns = (*(name for name in self.names if name in wanted), *made)
        if columns not in self._scores:
            self._scores[columns] = self.probe.with_columns(made).score(columns)
        return self._scores[columns]

    def error_alone(self, family: Family) -> float:
        return self.probe.error(self.score((), family))

    def rest(self, families: list[Family]) -> Names:
        return less(self.names, members_of(families))

    def _hurts(self, with_it: Score, without: Score, factor: float = SHARED.suspect_growth) -> bool:
        return hurts(with_it, without, factor, CUTOFFS.leak_guard if self.whole_target else CUTOFFS.searched_guard)

    def _relatives(self, head: str, among: Names) -> Names:
        """A column, its near copies, the one column it is made from, and what is made from any of these."""
        lineage = self.context.dataset.lineage
        columns = self.table.columns
        alike = dict(zip(self.names, self._alike[self.names.index(head)], strict=True))
        members = {head}
        if not columns[head].categorical:
            members |= {name for name in among if alike[name] and not columns[name].categorical}
        if head in lineage and len(lineage[head].sources) == 1:
            members |= set(lineage[head].sources)
        members |= {name for name, made in lineage.items() if members & set(made.sources)}
        return tuple(name for name in among if name in members)

    def _screened(self) -> list[Family]:
        families: list[Family] = []
        for screen in (mean_encoded, flags_and_gaps, combinations_of):
            families += screen(self.table, self.rest(families))
        # An exact column is told apart from those that only come close, which in an easy table are honest.
        if exact := tuple(filter(self.solo.is_exact, self.rest(families))):
            families.append(Family(exact, "exact"))
        if close := tuple(filter(self.solo.rebuilds, self.rest(families))):
            families.append(Family(close, "rebuilds"))
        return families

    def _settled(self, left: Names, quiet_peels: int) -> bool:
        """Whether going on after so many peels without a jump could find nothing."""
        least = min(map(self.solo.error, left))
        if not self.whole_target:
            return least > CUTOFFS.giveaway_error or quiet_peels >= QUIET_PEELS
        if quiet_peels < FEWEST_QUIET_PEELS:
            return False
        no_room = self.probe.error(self.score(left)) * SHARED.suspect_growth > 1
        return no_room or least > (CUTOFFS.lead_error if quiet_peels < QUIET_PEELS else CUTOFFS.giveaway_error)

    def _peel(self, removed: list[Family]) -> tuple[list[Family], int]:
        """The families in the order peeled, and how many of them it took to reach the last jump."""
        peeled = list[Family]()
        last_jump = 0
        left = self.rest(removed)
        while left and len(peeled) < MOST_PEELS and not self._settled(left, len(peeled) - last_jump):
            before = self.score(left)
            peeled.append(Family(self._relatives(self.probe.most_used(left), left)))
            left = self.rest(removed + peeled)
            if self._hurts(before, self.score(left)):
                last_jump = len(peeled)
        return peeled, last_jump

    def _is_one_of_many(self, family: Family, rest: Names, crowded: bool) -> bool:
        """In an easy task many columns can stand in for each other, which makes none of them a leak."""
        error_without = self.probe.error(self.score(rest))
        if not crowded and error_without >= CUTOFFS.solved_error:
            return False
        outstanding = min(error_without / CUTOFFS.crowded_lead, CUTOFFS.overwhelming_error)
        if rest and self.error_alone(family) <= outstanding:
            return False
        others = less(self.names, family.names)
        return not self._hurts(self.score(others, family), self.score(others))

    def _pattern_holds(self, family: Family, with_it: Score, without: Score) -> bool:
        """Whether what a screen saw cuts the squared error: over all rows, or grossly in those that it gives away."""
        scores = [score.under(SQUARED_ERROR) for score in (with_it, without)]
        if self._hurts(scores[0], scores[1], SCREENED_GROWTH[family.kind]):
            return True
        if family.marked is None or not self._hurts(scores[0], scores[1], factor=1):
            return False
        marked = np.concatenate([family.marked[fold.test] for fold in self.probe.folds])
        if not marked.any():
            return False
        there = [Score(SQUARED_ERROR, (Scored.join(score.parts).take(marked),), score.design) for score in scores]
        return growth(*there) >= SHARED.suspect_growth

    def _carries(self, family: Family, rest: Names, crowded: bool) -> bool:
        """Whether the family restores what `rest` has lost, and stands out by itself."""
        if self.whole_target and any(map(self.solo.rebuilds, family.names)):
            return True
        if self._is_one_of_many(family, rest, crowded):
            return False
        with_it = self.score(rest, family)
        without = self.score(rest)
        if family.kind in SCREENED_GROWTH and self._pattern_holds(family, with_it, without):
            return True
        if not self._hurts(with_it, without):
            return False
        # Among many good columns, losing any one multiplies a small error. A leak also says much alone.
        return self.error_alone(family) <= CUTOFFS.telling_error or growth(with_it, without) >= CUTOFFS.gross_growth

    def _is_crowded(self, rest: Names) -> bool:
        """Peel away most of a table and its signal must run out, leak or no leak."""
        return len(rest) < len(self.names) * (1 - CUTOFFS.crowded_share)

    def _confirm(self, families: list[Family]) -> list[Family]:
        """Judge each family with the others out, so that twins cannot hide each other."""
        while True:
            rest = self.rest(families)
            crowded = len(families) > 2 and self._is_crowded(rest)
            verdicts = self.context.engine.each(partial(self._carries, rest=rest, crowded=crowded), families)
            if all(verdicts):
                return families
            families = [family for family, verdict in zip(families, verdicts, strict=True) if verdict]

    def _stands_apart(self, names: Names, rest: Names, weakest: float) -> bool:
        """Whether the columns that `rest` lacks are a block of leaks. `weakest` is the largest error of one alone."""
        with_them = self.score(names)
        without = self.score(rest)
        error_without = self.probe.error(without)
        if error_without <= CUTOFFS.solved_error or not self._hurts(with_them, without):
            return False
        # Beside columns of noise, the strong columns of any honest table stand out.
        if error_without > CUTOFFS.skill_error and weakest > CUTOFFS.overwhelming_error:
            return False
        gross = growth(with_them, without) >= CUTOFFS.gross_growth and not self._is_crowded(rest)
        return weakest <= error_without or (gross and error_without > CUTOFFS.overwhelming_error)

    def _block(self, names: Names) -> Names:
        """Many leaks that cover for each other, so that no single peel makes the error jump.

        Each says much alone, and there is a gap between the weakest of them and the best of the other columns.
        """
        ranked = sorted(names, key=self.solo.error)
        errors = [self.solo.error(name) for name in ranked]
        most = CUTOFFS.telling_error if self.whole_target else CUTOFFS.overwhelming_error
        sizes = [
            size
            for size in range(SMALLEST_BLOCK, len(ranked))
            if errors[size - 1] <= min(most, errors[size] / CUTOFFS.block_gap)
        ]
        for size in sorted(sizes, key=lambda size: errors[size - 1] - errors[size])[:BLOCKS_TRIED]:
            rest = less(names, set(ranked[:size]))
            if self._stands_apart(names, rest, errors[size - 1]):
                return less(names, rest)
        return ()

    def search(self) -> Search:
        leads = self._screened()
        screened = leads
        # What a screen wrongly holds out would distort the peeling, so it is put back unless it matters.
        while True:
            peeled, last_jump = self._peel(screened)
            suspects = self._confirm(screened + peeled[:last_jump])
            if all(family in suspects for family in screened):
                break
            screened = [family for family in screened if family in suspects]
        # Were an honest main driver left out too, the next best columns would look like a block.
        block = self._block(less(self.names, self.overwhelming(suspects)))
        if others := less(block, members_of(suspects)):
            suspects = [*suspects, Family(others, "together")]
            return Search(suspects, suspects, leads)
        return Search(screened + peeled, suspects, leads)

    def overwhelming(self, suspects: list[Family]) -> set[str]:
        """Suspects that leave so little error that no other leak could show beside them."""
        return members_of(family for family in suspects if self.error_alone(family) <= CUTOFFS.overwhelming_error)

    def peels(self, search: Search) -> tuple[Peel, ...]:
        order = search.removed
        scores = [self.score(self.rest(order[:count]), *order[count:]) for count in range(len(order) + 1)]
        return tuple(
            Peel(
                removed=family.names,
                score=after.estimate(),
                growth=growth(before, after),
                suspect=family in search.suspects,
            )
            for family, before, after in zip(order, scores, scores[1:], strict=False)
        )
