"""A segment of two columns, planted in honest predictions."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from auditkit.stats.arrays import Array
from benchmarks.review.cases import rates
from benchmarks.review.specimens import SOURCES, Specimen, audited_scores, warned
from benchmarks.runner import Resumable

SHARES = (0.08, 0.12)
"""The least and the most of the rows that a planted segment holds."""


def _condition(values: pd.Series, rng: np.random.Generator) -> Array:
    if values.dtype == "category" or values.nunique() <= 2:
        return np.asarray(values == values.iloc[rng.integers(len(values))])
    share = rng.uniform(0.15, 0.6)
    return np.asarray(values <= values.quantile(share) if rng.random() < 0.5 else values >= values.quantile(1 - share))


def _segment(X: pd.DataFrame, rng: np.random.Generator) -> tuple[list[str], Array]:
    """Each condition must matter: alone, it holds half as many rows again."""
    while True:
        names = list(rng.choice(X.columns, 2, replace=False))
        first, second = (_condition(X[name], rng) for name in names)
        share = np.mean(first & second)
        if SHARES[0] <= share <= SHARES[1] and min(first.mean(), second.mean()) >= 1.5 * share:
            return names, first & second


def _reversed(predicted: Array) -> Array:
    """Each row gets the prediction at the opposite rank. With several classes, the classes are rotated."""
    if predicted.ndim == 2:
        return np.roll(predicted, 1, axis=1)
    return np.sort(predicted)[::-1][rankdata(predicted, method="ordinal").astype(int) - 1]


def _loss(specimen: Specimen, predicted: Array) -> Array:
    truth = specimen.y if predicted.ndim == 1 else np.eye(predicted.shape[1])[specimen.y]
    return np.asarray(((truth - predicted) ** 2).reshape(len(truth), -1).sum(axis=1))


def _spoilt(specimen: Specimen, inside: Array, growth: float) -> Array | None:
    """Predictions moved toward their reverse until the segment's squared error is `growth` times what it was.

    A segment that had less than its share of the error gets as much added as an average one would.
    """
    honest = specimen.predicted
    before = _loss(specimen, honest)
    wanted = before[inside].mean() + (growth - 1) * max(before[inside].mean(), before.mean())
    for share in np.linspace(0, 1, 101):
        predicted = honest.copy()
        predicted[inside] += share * (_reversed(honest) - honest)[inside]
        if _loss(specimen, predicted)[inside].mean() >= wanted:
            return predicted
    return None


def _harder(specimen: Specimen, inside: Array, rng: np.random.Generator) -> Specimen:
    """Noise that no model could foresee, which the predictions allow for."""
    y = specimen.y.copy()
    predicted = specimen.predicted.copy()
    if specimen.task == "regression":
        y[inside] += 2 * np.std(y - predicted) * rng.standard_normal(inside.sum())
    else:
        classes = y.max() + 1
        y[inside] = rng.integers(classes, size=inside.sum())
        predicted[inside] = 1 / classes
    return Specimen(specimen.source, specimen.task, specimen.X, y, predicted)


def segment_run(case: str, source: str, seed: int) -> bool | None:
    specimen = SOURCES[source](seed)
    rng = np.random.default_rng(seed)
    names, inside = _segment(specimen.X, rng)
    if case in ("honest", "merely hard"):
        specimen = _harder(specimen, inside, rng) if case == "merely hard" else specimen
        return warned(audited_scores(specimen, specimen.predicted, "segments", seed), "segments.weak")
    predicted = _spoilt(specimen, inside, float(case.removeprefix("error × ")))
    if predicted is None:
        return None
    findings = audited_scores(specimen, predicted, "segments", seed).findings
    return any(set(names) & set(finding.columns) for finding in findings)


def report(runner: Resumable) -> str:
    return rates(
        runner, segment_run, ["honest", "merely hard", "error × 1.5", "error × 2", "error × 3"], "`segments.weak`"
    )
