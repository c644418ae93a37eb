"""Reports travel, so text that we did not write is cleared of paths and of the table's values."""

import re

from auditkit.data.table import Table

LONGEST = 400
PATH = re.compile(r"(?:[A-Za-z]:\\|(?<![\w/])~?/)[^\s'\":,]+")


def scrub(message: str, table: Table) -> str:
    """The first line of an error. The whole of it goes to the log, which stays behind."""
    line = PATH.sub("…", (message.splitlines() or [""])[0])[: 4 * LONGEST]
    for column in table.columns.values():
        if column.categorical or column.values.dtype.kind in "iu":
            values = (str(level) for level in column.levels)
            for value in (value for value in values if value in line and value not in table.task.classes):
                # Short values are also words and numbers of the message itself, unless it quotes them.
                pattern = (
                    rf"(?<!\w){re.escape(value)}(?!\w)" if len(value) > 4 else rf"(?<=['\"]){re.escape(value)}(?=['\"])"
                )
                line = re.sub(pattern, "…", line)
    return line[:LONGEST]
