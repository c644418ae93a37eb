"""What the reader of each format is told, and what it hands back."""

from dataclasses import dataclass, field

import pandas as pd

from auditkit.io.schema import Change, Schema


@dataclass(frozen=True)
class Hints:
    """What is known of a table before it is read."""

    target: str | None = None
    categorical: tuple[str, ...] = ()
    like: Schema | None = None
    """The training table's schema, if this is a later table."""


@dataclass
class Raw:
    """Cells as a library read them. The list is used up column by column, so that its memory is freed."""

    columns: list[pd.Series]
    changes: list[Change] = field(default_factory=list)
    typed: bool = True
    """The format tells text from numbers, so digits that are text may be a code."""
    native: bool = True
    """The columns are what their owner gets from pandas, and can go to a model untouched."""
    packs_text: bool = False
    """A pandas category among the columns is only a way to store text, which is then read as it would be from CSV."""
    shows_points: bool = False
    """Some columns were converted while reading, and had decimal points."""
    misfits: dict[int, str] = field(default_factory=dict)
    """For each row that can only be part of a footer, the refusal if it is not."""

    @staticmethod
    def of(frame: pd.DataFrame) -> "Raw":
        return Raw([column for _, column in frame.reset_index(drop=True).items()])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0
