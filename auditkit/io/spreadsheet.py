"""CSV files that are safe to open in a spreadsheet."""

import re

import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text


def as_csv(frame: pd.DataFrame) -> bytes:
    """With every name and every cell of text made inert."""
    texts = frame.select_dtypes(exclude=["number", "bool"])
    safe = frame.assign(**{name: cells.map(str, "ignore").map(inert, "ignore") for name, cells in texts.items()})
    text: str = safe.rename(columns=inert).to_csv(index=False, lineterminator="\r\n")
    # Excel reads letters beyond ASCII rightly only after a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")
