"""Intervals from the terms of an estimate (see `metrics`)."""

import numpy as np
from scipy import special

from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.metrics import by_unit

TAIL = (1 - SHARED.confidence) / 2
Z = float(special.ndtri(1 - TAIL))


def standard_error(terms: Array) -> float:
    return float(np.sqrt(np.sum(terms**2)))


def widening(tests: int) -> float:
    """Bonferroni's factor for a normal interval: among many tests, one is bound to stand out by chance."""
    return float(special.ndtri(1 - TAIL / max(tests, 1))) / Z


def margin(terms: Array, lopsided: bool = True, tests: int = 1) -> float:
    """Half the width of a t interval. If it may be `lopsided`, resting on a few units, it gets fewer degrees.

    It holds for `tests` intervals at once.
    """
    error = standard_error(terms)
    if error == 0:
        return 0.0
    shares = (terms / error) ** 2
    # Satterthwaite's degrees of freedom, from the spread of the squared terms.
    freedom = min(2 / max(lopsided * float(np.sum((shares - shares.mean()) ** 2)), 1e-12), max(len(terms) - 1, 1))
    return float(special.stdtrit(freedom, 1 - TAIL / tests)) * error


def interval(value: float, half: float, scarce: int, best: float | None = None, worst: float | None = None) -> Estimate:
    """An interval about `value` that respects the metric's bounds and the skew beside them."""
    low = value - half
    high = value + half
    if best is not None and worst is not None:
        share = float(np.clip((value - worst) / (best - worst), 0, 1))
        error = half / Z / (best - worst)
        low, high = (worst + (best - worst) * end for end in _korn_graubard(share, error, scarce))
    elif best is not None and best > value:
        # A loss is skewed to the right; its logarithm is nearly symmetric.
        factor = float(np.exp(min(half / (best - value), 20)))
        low = best - (best - value) * factor
        high = best - (best - value) / factor
    return Estimate(value=value, low=min(low, value), high=max(high, value), enough=scarce >= SHARED.judge_rows)


def _korn_graubard(share: float, error: float, scarce: int) -> tuple[float, float]:
    """Clopper-Pearson limits at the sample size that has this standard error (Korn and Graubard, 1998)."""
    if 0 < share < 1 and error < 1e-12:
        return share, share
    # A perfect score has no spread to measure, and is still no more certain than its rows allow.
    size = share * (1 - share) / error**2 if 1e-12 < share < 1 - 1e-12 else max(scarce, 1)
    hits = share * size
    misses = (1 - share) * size
    low = special.betaincinv(hits, misses + 1, TAIL) if hits > 0 else 0
    high = special.betaincinv(hits + 1, misses, 1 - TAIL) if misses > 0 else 1
    return float(low), float(high)


def difference(seen: float, half: float, scarce: int, optimism: float = 0.0) -> Difference:
    """The only place where "better", "worse" and "no detectable difference" are decided.

    The interval spans the difference as seen and as corrected: a correction may remove a verdict, never make one.
    """
    value = seen - optimism
    low = min(seen, value) - half
    high = max(seen, value) + half
    if scarce < SHARED.judge_rows:
        return Difference(value=value, low=low, high=high, enough=False, verdict="too_few")
    rounding = 1e-9
    return Difference(
        value=value,
        low=low,
        high=high,
        verdict="better" if low > rounding else "worse" if high < -rounding else "none",
    )


def ratio_terms(top: Array, bottom: Array, units: Array) -> tuple[float, Array]:
    """The ratio of two sums over rows, such as precision, and its terms."""
    value = float(top.sum() / bottom.sum())
    return value, by_unit((top - value * bottom) / bottom.sum(), units)


def ratio(top: Array, bottom: Array, units: Array, inflation: float, *, share: bool = True) -> Estimate:
    value, terms = ratio_terms(top, bottom, units)
    # The interval of a share allows for few hits or misses by itself.
    half = margin(terms * np.sqrt(inflation), lopsided=not share)
    counted = int(np.count_nonzero(bottom))
    return interval(value, half, counted, 1, 0) if share else interval(value, half, counted)


def spread_limits(count: int) -> tuple[float, float]:
    """What a standard deviation of `count` normal values must be multiplied by to give its interval."""
    freedom = count - 1
    low, high = (float(np.sqrt(freedom / special.chdtri(freedom, tail))) for tail in (TAIL, 1 - TAIL))
    return low, high
