"""How a text file is written: its encoding, its separator and its padding."""

import codecs
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass

from auditkit.errors import InputError
from auditkit.io import records
from auditkit.io.header import SAMPLE_ROWS, Row
from auditkit.io.packing import Content, opened
from auditkit.io.raw import Hints
from auditkit.study.blocks import ReadOptions

# In order of precedence: a file with semicolons may have a decimal comma on every line too.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    content: Content
    """As UTF-8, and without padding that would confuse the parser."""
    separator: str
    rows: dict[int, Row]
    """The first rows, by the number of the line on which each starts."""


def find_dialect(content: Content, options: ReadOptions, hints: Hints) -> Dialect:
    content = _as_utf8(content, options, hints)
    with io.TextIOWrapper(opened(content), "utf-8-sig", newline="") as file:
        reading = iter(lambda: file.readline(records.MAX_LINE_BYTES), "")
        lines = list(itertools.islice(reading, SAMPLE_ROWS + (options.header or 0))) or [""]
    if lines[0].count("\0") > len(lines[0]) / 3:
        raise InputError("The file is not a table in a known format. If it is UTF-16 text, set data.encoding.")
    given = options.separator
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's own convention
        lines[0] = "\n"
        given = given or declared[1]
    separator = _guess_separator(lines, hints) if given is None else _separator_named(given)
    sample = "".join(lines)
    unpadded = _unpadded(sample, separator)
    if unpadded != sample:
        content = memoryview(_unpadded(_decoded(content, "utf-8-sig"), separator).encode())
    return Dialect(content, separator, dict(records.ragged_rows(unpadded, separator)))


def _as_utf8(content: Content, options: ReadOptions, hints: Hints) -> Content:
    """The training table's encoding holds for a later table, unless that is valid UTF-8."""
    if options.encoding is None and _is_utf8(content):
        return content
    encoding = options.encoding or (hints.like and hints.like.encoding) or "UTF-8"
    try:
        return memoryview(_decoded(content, encoding).encode())
    except LookupError:
        raise InputError(f"data.encoding: {encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text. Save it as UTF-8, or set data.encoding: "
            "cp1252 for CSV from Excel in western Europe or the Americas, utf-16 for its Unicode text."
        ) from None


def _is_utf8(content: Content) -> bool:
    with opened(content) as file:
        try:
            for _ in codecs.iterdecode(iter(lambda: file.read(2**20), b""), "utf-8"):
                pass
        except UnicodeError:
            return False
    return True


def _decoded(content: Content, encoding: str) -> str:
    with opened(content) as file:
        return str(file.read_buffer(), encoding)


def _unpadded(text: str, separator: str) -> str:
    """Without the spaces that align columns or come before an opening quotation mark."""
    padding = r"^ +| +(?= )" if separator == " " else rf'(?:^|(?<={re.escape(separator)})) +(?=")'
    if separator != " " and ' "' not in text:
        return text
    return re.sub(rf'("[^"]*")|{padding}', r"\1", text, flags=re.MULTILINE)


def _separator_named(given: str) -> str:
    separator = _SPELT.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"data.separator must be one ASCII character, 'tab' or 'space', got {given!r}.")
    return separator


def _guess_separator(lines: list[str], hints: Hints) -> str:
    lines = [line.strip(" \r\n") for line in lines if line.strip()]
    candidates = list(_SEPARATORS)
    if hints.like is not None and lines:
        if hints.like.separator is not None:
            candidates.insert(0, _separator_named(hints.like.separator))
        if known := _separator_of_names(lines, candidates, set(hints.like.columns)):
            return known
    text = "\n".join(lines)
    agreeing: dict[str, int] = {}
    for separator in (candidate for candidate in candidates if candidate in text):
        count = max(Counter(records.widths(_unpadded(text, separator), separator)).values(), default=0)
        # Spaces occur in any text, so they must split every line alike to beat a real separator.
        needed = len(lines) if separator == " " and agreeing else len(lines) / 3
        if count >= needed:
            agreeing[separator] = count
    return max(agreeing, key=agreeing.__getitem__, default=",")


def _separator_of_names(lines: list[str], candidates: list[str], names: set[str]) -> str | None:
    """The separator that splits a line into known column names. It does not depend on the rows below."""

    def names_found(line: str, separator: str) -> int:
        return len(names & {cell.strip(' "') for cell in line.split(separator)})

    for line in lines:
        found = {separator: names_found(line, separator) for separator in candidates}
        if max(found.values()) > 1:
            return max(found, key=found.__getitem__)
    return _NO_SEPARATOR if names_found(lines[0], _NO_SEPARATOR) else None
