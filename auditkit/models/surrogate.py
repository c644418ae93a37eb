"""A Gaussian process over a search space: what the trials say about settings not yet tried."""

from typing import Any

import numpy as np
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from auditkit.stats.arrays import Array
from auditkit.study.blocks import Range

CANDIDATES = 512


def _place(span: Range, value: Any) -> float:
    if span.low is None or span.high is None:
        return span.choices.index(value) / max(len(span.choices) - 1, 1)
    low, high, at = np.log([span.low, span.high, value]) if span.log else (span.low, span.high, value)
    return float((at - low) / (high - low))


def to_cube(space: dict[str, Range], settings: list[dict[str, Any]]) -> Array:
    return np.array([[_place(span, params[name]) for name, span in space.items()] for params in settings])


def fit_surrogate(points: Array, values: Array) -> GaussianProcessRegressor:
    kernel = ConstantKernel(1, (0.3, 10)) * Matern(0.5, (0.15, 3), nu=2.5) + WhiteKernel(0.05, (1e-4, 0.5))
    return GaussianProcessRegressor(kernel, normalize_y=True).fit(points, values)


def headroom(points: Array, values: Array) -> float:
    """A bound on what more search could gain (Makarova et al., 2022).

    The highest upper confidence bound anywhere, less the highest lower bound among the trials. As in the
    paper, the better half of the trials is modelled, and the usual width of the bounds is cut fivefold.
    """
    better = np.argsort(-values, kind="stable")[: max(len(values) // 2, 3)]
    if np.ptp(values[better]) == 0:
        return 0.0
    surrogate = fit_surrogate(points[better], values[better])
    anywhere = np.vstack([points[better], np.random.default_rng(0).random((CANDIDATES, points.shape[1]))])
    mean, spread = surrogate.predict(anywhere, return_std=True)
    width = np.sqrt(2 * np.log(points.shape[1] * len(values) ** 2 * np.pi**2 / (6 * 0.1)) / 5)
    return float(np.max(mean + width * spread) - np.max((mean - width * spread)[: len(better)]))


def from_cube(space: dict[str, Range], point: Array) -> dict[str, Any]:
    def one(span: Range, at: float) -> Any:
        if span.low is None or span.high is None:
            return span.choices[round(at * (len(span.choices) - 1))]
        value = span.low * (span.high / span.low) ** at if span.log else span.low + (span.high - span.low) * at
        value = min(max(value, span.low), span.high)
        return round(value) if span.integer else value

    return {name: one(span, float(at)) for (name, span), at in zip(space.items(), point, strict=True)}


def expected_improvement(surrogate: GaussianProcessRegressor, points: Array, best: float) -> tuple[Array, Array, Array]:
    """The surrogate's mean and spread at the points, and what trying each is expected to add to `best`."""
    mean, spread = surrogate.predict(points, return_std=True)
    lead = (mean - best) / np.maximum(spread, 1e-300)
    return mean, spread, (mean - best) * norm.cdf(lead) + spread * norm.pdf(lead)
