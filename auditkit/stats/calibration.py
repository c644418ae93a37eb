"""How far probabilities are from the frequencies that they predict."""

import numpy as np
from scipy.special import expit, logit

from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import Z, margin, ratio_terms, standard_error
from auditkit.stats.metrics import Scored, by_unit

MOST_BINS = 10
BIN_ROWS = 40
NEWTON_STEPS = 50


def probability_bins(score: Array) -> list[Array]:
    """Masks from the lowest scores up. Tied scores share a bin, and no bin is tiny.

    Bins share out the rows and the expected positives alike; by rows alone, a rare class would fill just one.
    """
    count = int(np.clip(len(score) // BIN_ROWS, 1, MOST_BINS))
    ordered = np.sort(score)
    progress = np.cumsum(ordered + ordered.mean() + 1e-12)
    edges = []
    above = len(score)
    for edge in ordered[np.searchsorted(progress, progress[-1] * np.arange(count - 1, 0, -1) / count)]:
        below = int(np.searchsorted(ordered, edge))
        if min(below, above - below) >= BIN_ROWS / 2:
            edges.append(edge)
            above = below
    place = np.searchsorted(edges[::-1], score, side="right")
    return [place == level for level in range(len(edges) + 1)]


def calibration_error(rows: Scored, masks: list[Array], inflation: float) -> Estimate:
    """The root mean square gap over the bins, without the part that sampling adds (Kumar et al., 2019)."""
    weights = rows.weights
    shares = []
    gaps = []
    variances = []
    for mask in masks:
        gap, terms = ratio_terms((weights * (rows.y - rows.score))[mask], weights[mask], rows.units[mask])
        shares.append(weights[mask].sum() / weights.sum())
        gaps.append(gap)
        variances.append(standard_error(terms) ** 2)
    share = np.array(shares)
    squared = np.array(gaps) ** 2
    variance = np.array(variances)
    square = max(float(share @ (squared - variance)), 0.0)
    spread = np.sqrt(inflation * (share**2 @ (4 * np.maximum(squared - variance, 0) * variance + 2 * variance**2)))
    low, high = (float(np.sqrt(max(square + side * Z * spread, 0))) for side in (-1, 1))
    return Estimate(value=float(np.sqrt(square)), low=low, high=high)


def _last_coefficient(design: Array, offset: Array, rows: Scored, inflation: float) -> Estimate | None:
    """Of a logistic regression, with a sandwich interval. None where the classes separate and it has no end."""
    beta = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        fitted = expit(design @ beta + offset)
        scores = design * (rows.weights * (rows.y - fitted))[:, None]
        information = design.T @ (design * (rows.weights * fitted * (1 - fitted))[:, None])
        if np.linalg.cond(information) > 1e10 or information[0, 0] < 1:
            return None
        step = np.linalg.solve(information, scores.sum(axis=0))
        if np.abs(step).max() < 1e-9:
            half = margin(by_unit(np.linalg.solve(information, scores.T)[-1], rows.units) * np.sqrt(inflation))
            return Estimate(value=beta[-1], low=beta[-1] - half, high=beta[-1] + half)
        beta += step / max(np.abs(step).max(), 1)
    return None


def intercept_and_slope(rows: Scored, inflation: float) -> tuple[Estimate | None, Estimate | None]:
    """Cox's (1958) two tests: 0 and 1 for true probabilities. The intercept is fitted with the slope held at 1."""
    odds = logit(np.clip(rows.score.astype(float), 1e-6, 1 - 1e-6))
    ones = np.ones(len(rows.y))
    intercept = _last_coefficient(ones[:, None], odds, rows, inflation)
    return intercept, _last_coefficient(np.column_stack([ones, odds]), 0 * ones, rows, inflation)
