"""A table, a view or a query of a SQLite file."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

import pandas as pd

from auditkit.errors import InputError, suggest
from auditkit.io import limits
from auditkit.io.packing import Content, check_course, check_shape, size_of
from auditkit.io.plain import narrowed
from auditkit.io.raw import Raw
from auditkit.study.blocks import ReadOptions

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_STEPS_BETWEEN_LOOKS = 100_000


class _Budget:
    """Counts a query's steps. Since SQLite calls back into Python, this is also where Ctrl-C is heard."""

    def __init__(self, file_size: int) -> None:
        self.steps = limits.MAX_QUERY_STEPS + limits.QUERY_STEPS_PER_BYTE * file_size

    def spend(self) -> bool:
        self.steps -= _STEPS_BETWEEN_LOOKS
        return self.steps < 0


def read_sqlite(content: Content, options: ReadOptions) -> Raw:
    if options.table and options.query:
        raise InputError("Give data.table or data.query, not both.")
    budget = _Budget(size_of(content))
    try:
        with contextlib.closing(_connect(content)) as database:
            # Read-only mode alone would still let ATTACH and VACUUM INTO write other files.
            database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
            database.set_progress_handler(budget.spend, _STEPS_BETWEEN_LOOKS)
            query = options.query or f'SELECT * FROM "{_choose_table(database, options.table)}"'
            return Raw.of(_fetch(database, query))
    except sqlite3.Error as error:
        if budget.steps < 0:
            raise InputError(
                "The query or view passed the limit on its work, and may never end. "
                "Give a recursive one a stopping condition, or save its result as a table."
            ) from None
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None  # SQLite swallows the one that its callback raised.
        fix = "data.query must be one SELECT statement that runs on it" if options.query else "Export it again"
        raise InputError(f"The database cannot be read ({error}). {fix}.") from None


def _connect(content: Content) -> sqlite3.Connection:
    if isinstance(content, Path):
        return sqlite3.connect(f"{content.resolve().as_uri()}?mode=ro", uri=True)
    content[18:20] = b"\1\1"  # In memory there is no write-ahead log: see sqlite3_deserialize in SQLite's manual.
    database = sqlite3.connect(":memory:")
    database.deserialize(content)
    return database


def _fetch(database: sqlite3.Connection, query: str) -> pd.DataFrame:
    """Rows are counted first, which takes no memory, so that an endless query is refused before it fills any."""
    cursor = database.execute(query)
    names = [column[0] for column in cursor.description or ()]
    if not names:
        raise InputError("data.query must be one SELECT statement.")
    statement = _without_ending(query)
    counting = f"SELECT count(*) FROM (SELECT 1 FROM (\n{statement}\n) LIMIT {limits.MAX_ROWS + 1})"
    [total] = database.execute(counting).fetchone()
    check_shape(total, len(names))
    rows: list[tuple[Any, ...]] = []
    size = 0
    while chunk := cursor.fetchmany(100):
        rows += chunk
        size += len(chunk) * sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in chunk[0])
        check_course(size, len(rows) / max(total, len(rows)))
    return pd.DataFrame(rows, columns=names, dtype=object).apply(narrowed)


def _without_ending(query: str) -> str:
    """The statement up to its closing semicolon."""
    ends = (place for place, letter in enumerate(query) if letter == ";")
    return next((query[:end] for end in ends if sqlite3.complete_statement(query[: end + 1])), query)


def _choose_table(database: sqlite3.Connection, name: str | None) -> str:
    """Its name, with quotation marks doubled."""
    listing = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    kinds: dict[str, str] = dict(database.execute(listing))
    if not kinds:
        raise InputError("The database has no tables. Check the path.")
    if name is None:
        tables = [table for table, kind in kinds.items() if kind == "table"]
        if len(tables) != 1:
            choices = suggest("", kinds)
            raise InputError(f"The database has {len(tables)} tables: set data.table or data.query. {choices}")
        [name] = tables
    if name.lower() not in map(str.lower, kinds):
        raise InputError(f"The database has no table {name!r}, named by data.table. {suggest(name, kinds)}")
    return name.replace('"', '""')
