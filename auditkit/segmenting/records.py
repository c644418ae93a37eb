"""What is stored of a rule and of its test. Rendering reads these, so they import no library of tables."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from auditkit.display.text import shorten
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Difference, Record

if TYPE_CHECKING:
    from auditkit.data.column import Column

DAY = 86_400


class Condition(Record):
    """A level, or a range that holds its low end. With neither, the cell is empty."""

    column: str
    level: str | None = None
    low: float | None = None
    high: float | None = None
    dated: bool = False
    """Whether the ends are seconds since 1970."""

    def _end(self, number: float) -> str:
        return str(np.datetime64(round(number / DAY), "D")) if self.dated else f"{number:,.10g}".replace("-", "−")

    @property
    def words(self) -> str:
        name = shorten(self.column)
        if self.level is not None:
            return f"{name} is {shorten(self.level)}"
        if self.low is None:
            return f"{name} is missing" if self.high is None else f"{name} is under {self._end(self.high)}"
        if self.high is None:
            return f"{name} is at least {self._end(self.low)}"
        return f"{name} is from {self._end(self.low)} to under {self._end(self.high)}"

    def holds(self, column: "Column") -> Array:
        if self.level is not None:
            return column.is_level(self.level)
        numbers = column.numbers
        if self.low is None and self.high is None:
            return np.asarray(np.isnan(numbers))
        low = np.float32(-np.inf if self.low is None else self.low)
        high = np.float32(np.inf if self.high is None else self.high)
        return np.asarray((numbers >= low) & (numbers < high))


class Rule(Record):
    conditions: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.conditions)

    @property
    def words(self) -> str:
        return " and ".join(condition.words for condition in self.conditions)

    def holds(self, column: Callable[[str], "Column"]) -> Array:
        """Which rows meet the rule. `column` gives their cells by name."""
        met: Array = np.all([condition.holds(column(condition.column)) for condition in self.conditions], axis=0)
        return met


class Headroom(Record):
    gain: Difference
    """The share of the set's squared error that the correction removes."""
    of_total: float
    """The same gain as a share of the squared error of all the rows."""
    large: bool
    """Whether the gain is both clear and big enough to report."""
