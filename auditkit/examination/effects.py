"""How one column moves the predictions.

Numbers get accumulated local effects (Apley and Zhu, 2020): each row moves only across its own narrow band, so
the model is not asked about rows unlike any that it has met. Levels have no order to move along, so every row
is given each level in turn.
"""

import math
from dataclasses import dataclass

import numpy as np

from auditkit.data.column import Column
from auditkit.data.levels import common_codes
from auditkit.data.table import Table
from auditkit.data.target import spell
from auditkit.examination.altering import Swap
from auditkit.examination.records import Effect, Move, Point
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import difference, interval, margin
from auditkit.stats.metrics import by_unit

MOST_BANDS = 20
MOST_LEVELS = 8
TAIL_ROWS = 20
"""Rows left beyond each end of a curve, so that no end is an extreme value of the table."""
YEAR = 31_556_952
ROUNDING = 1e-5
"""A move under this share of the predictions' spread is only the rounding of single precision."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The effect at each point, with rows × points of terms whose squares sum to its variance."""

    values: Array
    terms: Array
    units: Array

    def _margin(self, terms: Array) -> float:
        return margin(by_unit(terms, self.units))

    def point(self, place: int, at: float | None = None, level: str | None = None) -> Point:
        effect = interval(float(self.values[place]), self._margin(self.terms[:, place]), len(self.units))
        return Point(at=at, level=level, effect=effect)

    def move(self, start: int, end: int) -> Move:
        half = self._margin(self.terms[:, end] - self.terms[:, start])
        size = difference(float(self.values[end] - self.values[start]), half, len(self.units))
        return Move(start=start, end=end, size=size)

    @property
    def span(self) -> Move:
        return self.move(int(np.argmin(self.values)), int(np.argmax(self.values)))

    def largest(self, sign: int, least: float) -> Move | None:
        """The largest rise (1) or fall (-1) from any point to a later one, if it is above `least`."""
        moves = np.triu(sign * (self.values[None, :] - self.values[:, None]))
        start, end = np.unravel_index(np.argmax(moves), moves.shape)
        return self.move(int(start), int(end)) if moves.max() > least else None


def _centred(values: Array, terms: Array, shares: Array, units: Array) -> Curve:
    shares = shares / shares.sum()
    return Curve(values - values @ shares, terms - (terms @ shares)[:, None], units)


def _toward(table: Table, output: int) -> str | None:
    return table.task.classes[output] if table.task.name == "multiclass" else None


def band_edges(numbers: Array) -> Array:
    """Values that the column holds, at about equal steps of rank. Fewer than two if it cannot be cut."""
    filled = numbers[~np.isnan(numbers)]
    if len(filled) < 2 * SHARED.judge_rows:
        return filled[:0]

    def quantiles(values: Array) -> Array:
        tail = float(np.clip(TAIL_ROWS / len(values), 0.01, 0.1))
        bands = int(np.clip(len(values) // SHARED.judge_rows, 2, MOST_BANDS))
        return np.unique(np.quantile(values, np.linspace(tail, 1 - tail, bands + 1), method="lower"))

    edges = quantiles(filled)
    others = filled[~np.isin(filled, edges)]
    # A column that is nearly all one value acts through the rest.
    if len(edges) < 3 and len(others) >= SHARED.judge_rows:
        edges = np.union1d(edges, quantiles(others))
    return edges


def _shown(edges: Array, column: Column) -> list[float]:
    """The edges in as few digits as keep them apart, so that they are no row's own values. Dates become years."""
    exact = 1970 + edges.astype(float) / YEAR if column.dtype.kind == "M" else edges.astype(float)
    gaps = np.diff(exact)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    shown = []
    for edge, gap in zip(exact.tolist(), nearest.tolist(), strict=True):
        size = min(gap / 2, abs(edge) / 10 or gap)
        shown.append(round(edge, -math.floor(math.log10(size))) + 0.0)
    return shown


class NumberPlan:
    """Rows of each band, to be predicted at its lower edge and at its upper."""

    def __init__(self, table: Table, name: str, edges: Array, rows: int, rng: np.random.Generator) -> None:
        self._table = table
        self._name = name
        self._edges = edges
        numbers = table.columns[name].numbers
        inside = rng.permutation(np.flatnonzero((numbers >= edges[0]) & (numbers <= edges[-1])))
        band = np.maximum(np.searchsorted(edges, numbers[inside]) - 1, 0)
        self._band_weights = np.bincount(band, table.weights[inside])
        each = math.ceil(rows / (len(edges) - 1))
        drawn = np.concatenate([np.flatnonzero(band == place)[:each] for place in range(len(edges) - 1)])
        self._rows = inside[drawn]
        self._band = band[drawn]
        donors = np.array([np.argmax(numbers == edge) for edge in edges])
        self.swaps = [Swap(self._rows, {name: donors[self._band + side]}) for side in (0, 1)]

    def effect(self, scores: list[Array], spreads: Array) -> Effect:
        band = self._band
        weights = self._table.weights[self._rows]
        shares = weights / np.bincount(band, weights)[band]
        steps = scores[1] - scores[0]
        means = np.column_stack([np.bincount(band, shares * output) for output in steps.T])
        heights = np.vstack([np.zeros(means.shape[1]), np.cumsum(means, axis=0)])
        output = int(np.argmax(np.ptp(heights, axis=0)))
        step = steps[:, output]
        passed = band[:, None] < np.arange(len(self._edges))
        terms = (shares * (step - means[band, output]))[:, None] * passed
        beside = np.append(self._band_weights, 0) + np.append(0, self._band_weights)
        curve = _centred(heights[:, output], terms, beside, self._table.units[self._rows])
        least = ROUNDING * spreads[output]
        stands_for = shares * self._band_weights[band]
        shown = _shown(self._edges, self._table.columns[self._name])
        return Effect(
            column=self._name,
            toward=_toward(self._table, output),
            points=tuple(curve.point(place, at=at) for place, at in enumerate(shown)),
            span=curve.span,
            rise=curve.largest(1, least),
            fall=curve.largest(-1, least),
            rising=float(np.average(step > least, weights=stands_for)),
            falling=float(np.average(step < -least, weights=stands_for)),
            spread=float(spreads[output]),
        )


class LevelPlan:
    """The same rows, to be predicted with each common level."""

    def __init__(self, table: Table, name: str, codes: Array, rows: Rows) -> None:
        self._table = table
        self._name = name
        self._codes = codes
        self._rows = rows
        own = table.columns[name].codes
        self.swaps = [Swap(rows, {name: np.full(len(rows), np.argmax(own == code))}) for code in codes]

    def effect(self, scores: list[Array], spreads: Array) -> Effect:
        table = self._table
        column = table.columns[self._name]
        shares = table.weights[self._rows] / table.weights[self._rows].sum()
        every = np.stack(scores, axis=1)
        means = np.tensordot(shares, every, axes=1)
        output = int(np.argmax(np.ptp(means, axis=0)))
        terms = shares[:, None] * (every[:, :, output] - means[:, output])
        level_weights = np.bincount(column.codes + 1, table.weights)[self._codes + 1]
        curve = _centred(means[:, output], terms, level_weights, table.units[self._rows])
        levels = [spell(column.levels[code]) for code in self._codes]
        return Effect(
            column=self._name,
            toward=_toward(table, output),
            points=tuple(curve.point(place, level=level) for place, level in enumerate(levels)),
            span=curve.span,
            spread=float(spreads[output]),
        )


def plan_effect(table: Table, name: str, rows: Rows, rng: np.random.Generator) -> NumberPlan | LevelPlan | None:
    """None for a column with fewer than two values that are common enough to show."""
    column = table.columns[name]
    if column.categorical:
        codes = common_codes(column, MOST_LEVELS)
        return LevelPlan(table, name, codes, rows) if len(codes) > 1 else None
    edges = band_edges(column.numbers)
    return NumberPlan(table, name, edges, 2 * len(rows), rng) if len(edges) > 1 else None
