"""What each model decides at its threshold, and what those decisions cost."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.champion.evidence import Gains, LineSource, Swaps
from auditkit.checks.context import Context
from auditkit.checks.decisions import decided
from auditkit.selection.duel import Duel
from auditkit.selection.threshold import choose, cross_fitted_flags
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import difference, margin, ratio, ratio_terms
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Score
from auditkit.study.blocks import Costs, Threshold


@dataclass(frozen=True, eq=False)
class Line:
    threshold: float
    flags: Array


def _fixed(rows: Scored, threshold: float) -> Line:
    return Line(threshold, rows.score >= np.float64(threshold))


def _chosen_among(rows: Scored, rule: Threshold, seed: int) -> Line:
    return Line(choose(rows, rule)[0], cross_fitted_flags(rows, rule, seed)[0])


def new_line(context: Context, duel: Duel, threshold: float) -> Line:
    rule = context.dataset.study.threshold
    if rule.current is None and context.decides_on_judged_rows:
        return Line(threshold, cross_fitted_flags(duel.judged.scored, rule, context.seed)[0])
    return _fixed(duel.judged.scored, threshold)


def old_line(context: Context, duel: Duel, new: Line) -> tuple[Line, LineSource]:
    """Where the champion's threshold is not known, it gets the same treatment as the audited model."""
    rule = context.dataset.study.threshold
    rows = duel.old_rows
    if duel.champion.threshold is not None:
        return _fixed(rows, duel.champion.threshold), "given"
    if rule.current is None:
        if duel.old_training is None:
            return _chosen_among(rows, rule, context.seed), "rule"
        return _fixed(rows, choose(duel.old_training, rule)[0]), "rule"
    if duel.champion.may_share_threshold and rows.probabilities and duel.judged.scored.probabilities:
        return _fixed(rows, rule.current), "shared"
    share = float(np.average(new.flags, weights=rows.weights))
    return _fixed(rows, choose(rows, Threshold.model_construct(top_share=share))[0]), "same_share"


def labelled_alike(context: Context, duel: Duel) -> Duel:
    """Given scores are cut at the threshold in use, so a metric of labels must cut the champion's at its line too."""
    study = context.dataset.study
    if not study.scores or study.threshold.current is None or context.threshold is None:
        return duel
    line, _ = old_line(context, duel, new_line(context, duel, context.threshold))

    def cut(rows: Scored) -> Scored:
        return replace(rows, label=decided(rows, line.threshold))

    def rescored(score: Score) -> Score:
        return Score(score.metric, tuple(map(cut, score.parts)), score.design)

    as_it_came = duel.as_it_came and rescored(duel.as_it_came)
    return replace(duel, old=rescored(duel.old), old_rows=cut(duel.old_rows), as_it_came=as_it_came)


@dataclass(frozen=True, eq=False)
class Judge:
    """Measures sets of flags on the rows of the comparison."""

    rows: Scored
    inflation: float
    costs: Costs | None

    def _mean(self, values: Array, among: Array | bool = True, share: bool = True) -> Estimate:
        weights = self.rows.weights * among
        return ratio(weights * values, weights, self.rows.units, self.inflation, share=share)

    def _mean_gain(self, gains: Array, among: Array | bool = True) -> Difference:
        weights = self.rows.weights * among
        value, terms = ratio_terms(weights * gains, weights, self.rows.units)
        return difference(value, margin(terms * np.sqrt(self.inflation)), int(np.bincount(self.rows.y).min()))

    def _row_costs(self, flags: Array, costs: Costs) -> Array:
        return np.where(self.rows.y == 1, costs.false_negative * ~flags, costs.false_positive * flags)

    def figures(self, line: Line) -> dict[str, Estimate | float | None]:
        """The fields of a Side that rest on its threshold."""
        positive = self.rows.y == 1
        return {
            "threshold": line.threshold,
            "flagged": self._mean(line.flags),
            "recall": self._mean(line.flags, positive),
            "false_alarm_rate": self._mean(line.flags, ~positive),
            "cost": self._mean(self._row_costs(line.flags, self.costs), share=False) if self.costs else None,
        }

    def gains(self, new: Line, old: Line, source: LineSource) -> Gains:
        positive = self.rows.y == 1
        more_flags = new.flags.astype(float) - old.flags
        saving = None
        if self.costs:
            saving = self._mean_gain(self._row_costs(old.flags, self.costs) - self._row_costs(new.flags, self.costs))
        return Gains(
            recall=self._mean_gain(more_flags, positive),
            false_alarm_rate=self._mean_gain(-more_flags, ~positive),
            cost=saving,
            line=source,
        )

    def swaps(self, new: Line, old: Line) -> Swaps:
        positive = self.rows.y == 1
        swapped = new.flags != old.flags
        gained = swapped & (new.flags == positive)
        lost = swapped & ~gained
        return Swaps(
            gained=int(gained.sum()),
            lost=int(lost.sum()),
            positives_gained=int((gained & positive).sum()),
            positives_lost=int((lost & positive).sum()),
        )
