"""The size of the errors, their bias by band of the prediction, and a conformal interval."""

import math
from typing import Literal

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.errors.banding import bands_by_rank
from auditkit.checks.errors.cutoffs import CUTOFFS
from auditkit.checks.errors.evidence import Band, Conformal, Errors, RegressionErrors, Worst
from auditkit.checks.samples import search_and_confirm
from auditkit.results.records import Finding, Outcome
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import difference, interval, margin, ratio, ratio_terms, standard_error
from auditkit.stats.metrics import Scored
from auditkit.stats.quantiles import weighted_quantile

WORST_SHARES = (0.1, 0.01)
LEAST_WORST_ROWS = 10


def _misses(rows: Scored) -> Array:
    return np.asarray(rows.score.astype(float) - rows.y)


def _short(value: float) -> float:
    """A quantile is one row's value, so it is stored to three digits."""
    return float(f"{value:.3g}")


def _mean_terms(values: Array, rows: Scored, inflation: float) -> tuple[float, Array]:
    value, terms = ratio_terms(rows.weights * values, rows.weights, rows.units)
    return value, terms * np.sqrt(inflation)


def _bias(rows: Scored, inflation: float, tests: int) -> Difference:
    value, terms = _mean_terms(_misses(rows), rows, inflation)
    return difference(value, margin(terms, tests=tests), len(rows.y))


def _band(rows: Scored, inflation: float, tests: int) -> Band:
    actual, terms = _mean_terms(rows.y, rows, inflation)
    low, high = (_short(weighted_quantile(_misses(rows), rows.weights, share)) for share in (0.1, 0.9))
    return Band(
        rows=len(rows.y),
        predicted=float(np.average(rows.score, weights=rows.weights)),
        actual=interval(actual, margin(terms), len(rows.y)),
        bias=_bias(rows, inflation, tests),
        middle=(low, high),
    )


def _banded_bias(parts: list[Scored]) -> float:
    squares = []
    for part in parts:
        bias, terms = _mean_terms(_misses(part), part, 1)
        squares.append(bias**2 - standard_error(terms) ** 2)
    return math.sqrt(max(np.average(squares, weights=[part.weights.sum() for part in parts]), 0))


def _worst(rows: Scored, share: float) -> Worst:
    sizes = np.abs(_misses(rows))
    size = weighted_quantile(sizes, rows.weights, 1 - share)
    squares = rows.weights * sizes**2
    of_total = float(squares[sizes > size].sum() / squares.sum()) if squares.any() else 0.0
    return Worst(share=share, size=_short(size), of_total=of_total)


def _conformal(context: Context) -> Conformal | None:
    """Split conformal prediction (Lei et al., 2018): the width is set on some rows, and its coverage seen on others."""
    search, confirm = search_and_confirm(context)
    rows = confirm.scored
    count = len(search.scored.y)
    if min(count, len(rows.y)) < SHARED.judge_rows:
        return None
    level = CUTOFFS.conformal_coverage * (count + 1) / count
    half_width = weighted_quantile(np.abs(_misses(search.scored)), search.scored.weights, level)
    covered = rows.weights * (np.abs(_misses(rows)) <= half_width)

    def coverage(among: Array | slice) -> Estimate:
        return ratio(covered[among], rows.weights[among], rows.units[among], confirm.inflation)

    thirds = bands_by_rank(rows.score, rows.weights, SHARED.judge_rows, most=3)
    return Conformal(
        half_width=_short(half_width),
        coverage=coverage(slice(None)),
        lowest_third=coverage(thirds[0]) if len(thirds) == 3 else None,
        highest_third=coverage(thirds[2]) if len(thirds) == 3 else None,
    )


def _typical(context: Context) -> tuple[Estimate, float]:
    """The mean absolute error of the model and of the median. If that is the headline's metric, its own figures."""
    headline = context.evaluation.headline
    if headline.metric == "neg_mean_absolute_error":
        own = -headline
        return own, -headline.constant
    rows = context.judged.scored
    value, terms = _mean_terms(np.abs(_misses(rows)), rows, context.judged.inflation)
    negated = interval(-value, margin(terms), len(rows.y), best=0)
    own = Estimate(value=value, low=abs(negated.high), high=abs(negated.low), enough=negated.enough)
    median = weighted_quantile(rows.y, rows.weights, 0.5)
    return own, float(np.average(np.abs(rows.y - median), weights=rows.weights))


def _over(typical: Estimate, mean: float) -> Estimate:
    return Estimate(value=typical.value / mean, low=typical.low / mean, high=typical.high / mean, enough=typical.enough)


def _verdict(
    bias: Difference, bands: tuple[Band, ...], size: float, least: float
) -> Literal["quiet", "biased", "too_few"]:
    """`least` is the smallest bias that counts. Rows that could not show one so small do not earn a pass."""
    gaps = [bias, *(band.bias for band in bands)]
    if size >= least and any(gap.verdict in ("better", "worse") for gap in gaps):
        return "biased"
    return "quiet" if bias.enough and bias.margin <= least else "too_few"


def _finding(errors: RegressionErrors) -> Finding:
    """Of the bias over all rows where that is most of it, and else of the band where it is surest."""
    overall = errors.bias.verdict in ("better", "worse") and errors.bias.value**2 >= errors.banded_bias**2 / 2
    band = max(errors.bands, key=lambda band: abs(band.bias.value) - band.bias.margin)
    if overall:
        return Finding(code="errors.biased", severity="warning", kind="overall", estimates={"bias": errors.bias})
    facts = {"predicted": band.predicted}
    return Finding(code="errors.biased", severity="warning", kind="band", estimates={"bias": band.bias}, facts=facts)


def run(context: Context) -> Outcome:
    rows = context.judged.scored
    inflation = context.judged.inflation
    parts = [rows.take(band) for band in bands_by_rank(rows.score, rows.weights, SHARED.judge_rows)]
    tests = len(parts) + 1
    bands = tuple(_band(part, inflation, tests) for part in parts)
    bias = _bias(rows, inflation, tests)
    banded_bias = _banded_bias(parts)

    mean = float(np.average(rows.y, weights=rows.weights))
    spread = math.sqrt(np.average((rows.y - mean) ** 2, weights=rows.weights))
    root_mean_square = math.sqrt(np.average(_misses(rows) ** 2, weights=rows.weights))
    least = max(CUTOFFS.bias_of_error * root_mean_square, CUTOFFS.bias_of_spread * spread)

    typical, guess_typical = _typical(context)
    in_percent = rows.y.min() >= 0 and mean > 0
    errors = RegressionErrors(
        typical=typical,
        typical_share=_over(typical, mean) if in_percent else None,
        guess_typical=guess_typical,
        guess_share=guess_typical / mean if in_percent else None,
        root_mean_square=root_mean_square,
        bias=bias,
        bands=bands,
        banded_bias=banded_bias,
        verdict=_verdict(bias, bands, banded_bias, least),
        worst=tuple(_worst(rows, share) for share in WORST_SHARES if share * len(rows.y) >= LEAST_WORST_ROWS),
        conformal=_conformal(context),
    )
    return Errors(regression=errors), [_finding(errors)] if errors.verdict == "biased" else []
