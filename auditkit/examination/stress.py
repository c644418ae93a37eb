"""What becomes of the score and the decisions when one input is noisy, missing or a new level."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from auditkit.data.column import Column
from auditkit.examination.altering import (
    Examinee,
    RefusedError,
    Swap,
    emptied,
    has_open_levels,
    outputs,
    with_new_level,
)
from auditkit.examination.cutoffs import NOISE
from auditkit.examination.records import Damage, Stress, Treatment, Trial
from auditkit.models.recipe import Prediction
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.intervals import ratio
from auditkit.stats.metrics import Scored
from auditkit.stats.quantiles import weighted_quantile
from auditkit.stats.scores import Design, Score, compare


def noisy_donors(column: Column, rows: Rows, rng: np.random.Generator) -> Rows:
    """For each row, one whose cell is a slightly wrong reading of its own.

    Numbers move by rank, so a long tail does not make the noise large for all the other rows.
    """
    size = len(column.codes)
    if column.categorical:
        return np.where(rng.random(len(rows)) < NOISE.level_noise, rng.integers(size, size=len(rows)), rows)
    filled = rng.permutation(np.flatnonzero(column.codes >= 0))
    ordered = filled[np.argsort(column.codes[filled], kind="stable")]
    scores = ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    moved = (scores + NOISE.input_noise * rng.standard_normal(len(ordered))) / math.hypot(1, NOISE.input_noise)
    donors = np.arange(size)
    donors[ordered] = ordered[np.minimum(ndtr(moved) * len(ordered), len(ordered) - 1).astype(int)]
    return donors[rows]


class Bench:
    """Rows that the model has not seen, and its answers for them before any treatment."""

    def __init__(self, examinee: Examinee, rows: Rows, usual: Prediction, threshold: float | None) -> None:
        """`usual` are the predictions for all the examinee's rows."""
        self._examinee = examinee
        self._rows = rows
        self._table = examinee.table.take(rows)
        self._threshold = threshold
        self._plain = Prediction(usual.score[rows], usual.label[rows], usual.probabilities)
        self._score = self._score_of(self._plain)
        scores = outputs(usual)
        slack = 1e-6 * np.ptp(scores, axis=0)
        self._lowest = scores.min(axis=0) - slack
        self._highest = scores.max(axis=0) + slack

    def _score_of(self, prediction: Prediction) -> Score:
        table = self._table
        rows = Scored(table.y, table.weights, table.units, prediction.score, prediction.label, prediction.probabilities)
        return Score(table.task.natural_metric, (rows,), Design(table.task.scarce(table.y)))

    def _decisions(self, prediction: Prediction) -> Array:
        return prediction.label if self._threshold is None else prediction.score >= np.float64(self._threshold)

    def _damage(self, prediction: Prediction) -> Damage:
        table = self._table
        scores = outputs(prediction)
        flipped = self._decisions(prediction) != self._decisions(self._plain)
        beyond = np.any((scores < self._lowest) | (scores > self._highest), axis=1)
        return Damage(
            change=compare(self._score_of(prediction), self._score),
            flipped=ratio(table.weights * flipped, table.weights, table.units, 1) if table.task.classifies else None,
            moved=float(np.average(np.abs(scores - outputs(self._plain)).max(axis=1), weights=table.weights)),
            beyond=float(np.average(beyond, weights=table.weights)),
        )

    def _replaced(self, name: str, treatment: Treatment, cells: Column) -> Trial:
        """Each in a call of its own: it may change the column's type, or make the model raise."""
        try:
            prediction = self._examinee.predict(self._table.with_columns({name: cells}))
        except RefusedError:
            return Trial(column=name, treatment=treatment, damage=None)
        return Trial(column=name, treatment=treatment, damage=self._damage(prediction))

    def stress(self, names: Sequence[str], rng: np.random.Generator) -> Stress:
        rows = self._rows
        columns = self._examinee.table.columns
        swaps = [Swap(rows, {name: noisy_donors(columns[name], rows, rng)}) for name in names]
        trials = []
        for name, noisy in zip(names, self._examinee.predictions(swaps), strict=True):
            trials.append(Trial(column=name, treatment="noise", damage=self._damage(noisy)))
            trials.append(self._replaced(name, "missing", emptied(columns[name], rows)))
            if has_open_levels(columns[name]):
                trials.append(self._replaced(name, "unseen", with_new_level(columns[name], rows)))
        flagged = None
        if self._threshold is not None:
            flagged = float(np.average(self._decisions(self._plain), weights=self._table.weights))
        return Stress(rows=len(rows), score=self._score.estimate(), flagged=flagged, trials=tuple(trials))


def line_that_flags(share: float, scores: Array, weights: Array) -> float:
    return -weighted_quantile(-scores, weights, share)
