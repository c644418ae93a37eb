"""Is a better model to be had in a set of rows, or are they merely hard?

A correction to the model's predictions is fitted on that set among the search rows, and scored on that set among
the confirming rows. Noise cannot be corrected, so a hard set shows no gain.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.isotonic import IsotonicRegression

from auditkit.data.task import Task
from auditkit.segmenting.bands import band_all
from auditkit.segmenting.cutoffs import CUTOFFS
from auditkit.segmenting.records import Headroom
from auditkit.selection.evaluation import Judged
from auditkit.stats.arrays import Array
from auditkit.stats.bands import between_bands
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import difference, margin, ratio_terms
from auditkit.stats.metrics import Scored
from auditkit.stats.ridge import ridge

CORRECTING_COLUMNS = 10


def _columns_of(score: Array) -> Array:
    return score.astype(float).reshape(len(score), -1)


def _losses(rows: Scored, predicted: Array) -> Array:
    return np.asarray(rows.weights * rows.squared_errors(predicted))


def _recalibrated(search: Scored, confirm: Scored, task: Task) -> tuple[Array, Array]:
    """Both sets' predictions, less any bias that all rows share. Class weights make no set of rows weak."""
    truth = _columns_of(search.truth)
    learned = _columns_of(search.score)
    later = _columns_of(confirm.score)
    if not task.classifies:
        shift = np.average(truth - learned, axis=0, weights=search.weights)
        return learned + shift, later + shift
    for k in range(truth.shape[1]):
        curve = IsotonicRegression(out_of_bounds="clip").fit(learned[:, k], truth[:, k], search.weights)
        learned[:, k] = curve.predict(learned[:, k])
        later[:, k] = curve.predict(later[:, k])
    return learned, later


class Corrector:
    """Tests any number of sets of rows, given the two samples of `checks.samples.search_and_confirm`."""

    def __init__(self, search: Judged, confirm: Judged, task: Task, columns: Sequence[str]) -> None:
        self.search = search
        self.confirm = confirm
        self.task = task
        self.bands = band_all(columns, search.column)
        self.predicted, self._later = _recalibrated(search.scored, confirm.scored, task)
        self.residuals = _columns_of(search.scored.truth) - self.predicted
        """Search rows × outputs."""
        # Labels hide how sure the model was. Columns would win that back without improving one decision.
        self._labels_only = task.classifies and len(np.unique(search.scored.score)) <= 2
        later = confirm.scored
        guess = np.average(_columns_of(later.truth), axis=0, weights=later.weights)
        self._guessing_loss = float(_losses(later, np.tile(guess, (len(later.y), 1))).sum())

    def _steps(self, inside: Array, later_inside: Array, residuals: Array) -> tuple[Array, Array]:
        """For both samples, an indicator of each level and each cut of the columns that say most."""
        ranked = sorted(self.bands, key=lambda bands: -between_bands(bands.band[inside], residuals))
        learned = []
        later = []
        for bands in ranked[:CORRECTING_COLUMNS]:
            for condition, covered in zip(bands.conditions, bands.covers, strict=True):
                if condition.high is None:
                    learned.append(covered[bands.band[inside]])
                    later.append(condition.holds(self.confirm.column(condition.column))[later_inside])
        return np.array(learned).T, np.array(later).T

    def _corrected(self, inside: Array, later_inside: Array) -> Array:
        """First the set's own level and slope on the prediction, then its own step function of the columns."""
        weights = self.search.scored.weights[inside]
        residuals = self.residuals[inside]
        corrected = self._later[later_inside]
        line = ridge(self.predicted[inside], residuals, weights)
        residuals = residuals - line(self.predicted[inside])
        corrected = corrected + line(corrected)
        if self.bands and not self._labels_only:
            learned, later = self._steps(inside, later_inside, residuals)
            corrected = corrected + ridge(learned, residuals, weights)(later)
        return np.clip(corrected, 0, 1) if self.task.classifies else corrected

    def _own_losses(self, later_inside: Array) -> Array:
        """Of the model as it is or recalibrated, whichever does better in this set."""
        rows = self.confirm.scored
        forms = [self._later]
        if rows.probabilities or self._labels_only or not self.task.classifies:
            forms.append(_columns_of(rows.score))
        return min((_losses(rows, form) for form in forms), key=lambda loss: loss[later_inside].sum())

    def headroom(self, inside: Array, later_inside: Array, tests: int = 1) -> Headroom | None:
        """The set is marked among the search rows and among the confirming rows. None if it has too few.

        The interval allows for `tests` sets being tried.
        """
        if min(inside.sum(), later_inside.sum()) < SHARED.judge_rows:
            return None
        rows = self.confirm.scored.take(later_inside)
        everywhere = self._own_losses(later_inside)
        before = everywhere[later_inside]
        if not before.any():
            return Headroom(gain=difference(0, 0, len(before)), of_total=0, large=False)
        after = _losses(rows, self._corrected(inside, later_inside))
        removed = float(np.sum(before - after))
        share = removed / float(before.sum())
        # The set's error is taken as given: an outlier that neither model foresees says nothing of which is better.
        terms = ratio_terms(before - after, rows.weights, rows.units)[1] * rows.weights.sum() / before.sum()
        gain = difference(share, margin(terms, lopsided=False, tests=tests), len(before))
        gain = gain.model_copy(update={"high": min(gain.high, 1.0)})
        of_total = removed / float(everywhere.sum())
        big = (
            share >= CUTOFFS.avoidable_share
            and of_total >= CUTOFFS.avoidable_total
            and removed >= CUTOFFS.avoidable_floor * self._guessing_loss
        )
        return Headroom(gain=gain, of_total=of_total, large=big and gain.verdict == "better")
