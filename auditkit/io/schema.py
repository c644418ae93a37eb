"""What the training table settles about reading, so that every later table is read in the same way."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Mark = Literal[".", ","]

MAX_LEVELS = 10_000
"""How many spellings of a column are remembered."""


@dataclass(frozen=True)
class Change:
    """One thing converted or left out. Reports travel, so `text` never quotes a cell or a path."""

    column: str | None
    text: str


class ColumnType(BaseModel, frozen=True):
    kind: Literal["number", "flag", "date", "text", "empty"]
    levels: tuple[str, ...] = ()
    """The spellings of text, commonest first. Among numbers, the stray words that were read as gaps."""
    decimal: Mark | None = None
    """How to read 1,234 and 1.234, where the table or the study has shown it."""
    currency: str | None = None
    unit: str | None = None
    whole: bool = False
    integers: bool = False
    """Whole and without a gap, so held as integers."""
    measured: bool = False
    """The numbers are too varied to be codes, so nobody needs their text."""
    labels: bool = False
    """The numbers are codes, so a word among them is one more code and not a gap."""
    day_first: bool | None = None
    saved_as_text: bool = False
    """Its owner keeps it as text, whatever we read in it."""


class Schema(BaseModel, frozen=True):
    columns: dict[str, ColumnType] = {}
    missing: tuple[str, ...] = ()
    day_first: bool | None = None
    decimal: Mark | None = None
    separator: str | None = None
    encoding: str | None = None

    def only(self, columns: dict[str, ColumnType]) -> "Schema":
        """The same settings for other columns."""
        return self.model_copy(update={"columns": columns})

    def known_name(self, name: str) -> str:
        """The training table's name for a column whose name differs at most in letter case."""
        if name in self.columns:
            return name
        alike = [known for known in self.columns if known.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else name

    @property
    def numbered(self) -> bool:
        """Whether the columns go by their positions, as in a file without a header."""
        return bool(self.columns) and all(name.isdecimal() for name in self.columns)
