"""Ridge regression that chooses its own penalty."""

from collections.abc import Callable

import numpy as np

from auditkit.stats.arrays import Array

PENALTIES = np.logspace(-4, 3, 15)
"""As multiples of the mean eigenvalue, so that the scale of the inputs does not matter."""


def ridge(inputs: Array, targets: Array, weights: Array) -> Callable[[Array], Array]:
    """Fit rows × inputs to rows × targets, and return the function that predicts.

    The penalty is the best by generalised cross-validation (Golub, Heath and Wahba, 1979). One small
    eigendecomposition serves every penalty, where scikit-learn's RidgeCV decomposes all the rows.
    """
    centre = np.average(inputs, axis=0, weights=weights)
    level = np.average(targets, axis=0, weights=weights)
    root = np.sqrt(weights / weights.mean())[:, None]
    x = (inputs - centre) * root
    y = (targets - level) * root
    spread, axes = np.linalg.eigh(x.T @ x)
    spread = np.maximum(spread, 0)
    if np.ptp(inputs, axis=0).max() == 0:
        return lambda later: np.tile(level, (len(later), 1))
    moments = axes.T @ (x.T @ y)

    def expected_error(penalty: float) -> float:
        explained = np.sum(moments**2 * ((spread + 2 * penalty) / (spread + penalty) ** 2)[:, None])
        freedom = len(x) - 1 - np.sum(spread / (spread + penalty))
        return float((np.sum(y**2) - explained) / freedom**2) if freedom >= len(x) / 2 else np.inf

    penalty = min(PENALTIES[::-1] * spread.mean(), key=expected_error)
    slopes = axes @ (moments / (spread + penalty)[:, None])
    return lambda later: level + (later - centre) @ slopes
