"""Find the period from which a figure has been worse, if there is one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from auditkit.checks.periods.evidence import Change
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Difference
from auditkit.stats.intervals import Z, difference, margin, standard_error, widening

Shortfall = Callable[[float, float, int], float]
"""Given a figure before and after, and the first period after: how much worse it is, with 1 for a finding's size."""


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure in one period."""

    value: float
    terms: Array
    rows: int


def _pooled(figures: Sequence[Figure]) -> Figure:
    rows = sum(figure.rows for figure in figures)
    value = sum(figure.value * figure.rows for figure in figures) / rows
    return Figure(value, np.concatenate([figure.terms * figure.rows / rows for figure in figures]), rows)


def _wander(figures: Sequence[Figure]) -> float:
    """The variance between periods beyond what sampling gives. A trend hardly adds to it: it is from neighbours."""
    if len(figures) < 3:
        return 0.0
    between = np.mean(np.diff([figure.value for figure in figures]) ** 2) / 2
    return max(float(between - np.mean([standard_error(figure.terms) ** 2 for figure in figures])), 0.0)


def _change_at(figures: Sequence[Figure], since: int, tests: int) -> Difference:
    before = _pooled(figures[:since])
    after = _pooled(figures[since:])
    sampling = margin(np.concatenate([before.terms, after.terms]), tests=tests)
    wandering = Z * widening(tests) * np.sqrt(_wander(figures[:since]) * (1 / since + 1 / (len(figures) - since)))
    return difference(after.value - before.value, float(np.hypot(sampling, wandering)), after.rows)


def clearest_change(figures: Sequence[Figure], shortfall: Shortfall, tests: int) -> Change:
    """Of all divisions into earlier and later: the decay that fits best, or else the nearest to being one.

    `tests` is the number of figures that are searched in this way.
    """
    divisions = range(min(2, len(figures) - 1), len(figures))
    ranked = []
    for since in divisions:
        before = _pooled(figures[:since])
        after = _pooled(figures[since:])
        change = _change_at(figures, since, tests * len(divisions))
        size = shortfall(before.value, after.value, since)
        # A dip from which the latest period has recovered is no decay.
        lasts = shortfall(before.value, figures[-1].value, since) >= 0.5
        decays = size >= 1 and lasts and change.verdict != "none"
        # The least-squares date of a step.
        fit = np.sign(size) * change.value**2 * before.rows * after.rows
        ranked.append((fit, Change(since=since, before=before.value, after=after.value, change=change, decays=decays)))
    return max(ranked, key=lambda entry: (entry[1].decays, entry[0]))[1]
