"""One sheet of an Excel workbook."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from auditkit.errors import InputError, suggest
from auditkit.io import limits
from auditkit.io.header import SAMPLE_ROWS, find_layout
from auditkit.io.notation import as_text
from auditkit.io.packing import Content, check_bytes, check_shape, opened
from auditkit.io.raw import Hints, Raw
from auditkit.io.schema import Change
from auditkit.study.blocks import ReadOptions

_CELL_BYTES = 32
"""What the library holds for each cell of a sheet's rectangle, filled or not."""
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')
_SHARED_CELL = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')


def read_workbook(content: Content, options: ReadOptions, hints: Hints) -> Raw:
    try:
        with opened(content) as file:
            if file.read(2) == b"PK":
                _check_unpacked(zipfile.ZipFile(file))
            file.seek(0)
            # As a stream, so that the content decides the format and the suffix does not.
            with CalamineWorkbook.from_filelike(file) as book:
                sheet, changes = _choose_sheet(book, options.sheet, hints.target)
                check_shape(sheet.height - 1, sheet.width)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The workbook cannot be read ({error}). Save it again, with no password.") from None
    rows = [[cell.value if isinstance(cell, CellError) else cell for cell in row[sheet.start[1] :]] for row in rows]
    top = rows[: SAMPLE_ROWS + (options.header or 0)]
    layout = find_layout({line: list(map(as_text, row)) for line, row in enumerate(top, 1)}, options.header, hints)
    frame = pd.DataFrame(rows[layout.start - 1 :], columns=layout.names, dtype=object)
    return Raw(Raw.of(frame).columns, changes + layout.changes, native=False)


def _choose_sheet(book: CalamineWorkbook, name: str | None, target: str | None) -> tuple[Any, list[Change]]:
    """The sheet asked for; else the largest, preferring those that name the target."""
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in sheets]
    if name is not None:
        if name not in names:
            raise InputError(f"The workbook has no sheet {name!r}, named by data.sheet. {suggest(name, names)}")
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    loaded = (book.get_sheet_by_name(shown, load_merged_cells=False) for shown in visible)
    filled = [sheet for sheet in loaded if sheet.height]
    if not filled:
        raise InputError("The workbook has no visible sheet with content. Name a hidden one in data.sheet.")
    if len(filled) == 1:
        return filled[0], []
    sheet = max(filled, key=lambda sheet: (_mentions(sheet, target), sheet.height * sheet.width))
    text = f"sheet {names.index(sheet.name) + 1} of {len(names)} read; data.sheet chooses another"
    return sheet, [Change(None, text)]


def _mentions(sheet: Any, name: str | None) -> bool:
    return any(as_text(cell).strip() == name for row in sheet.to_python(nrows=20) for cell in row)


def _check_unpacked(archive: zipfile.ZipFile) -> None:
    """The library takes memory for a sheet before it tells the size, and ends the process if there is too little."""
    check_bytes(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    sheets = [name for name in names if re.search(r"worksheets/[^/]+\.xml$", name)]
    if sum(_rectangle(archive, sheet) for sheet in sheets) * _CELL_BYTES > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            "The workbook's sheets span more cells than the limit allows. "
            "Delete stray cells far to the right of the table or below it."
        )
    # A text is stored once, however many cells hold it.
    stores = [name for name in names if name.endswith("sharedStrings.xml")]
    lengths = [len(text) for store in stores for text in re.split(rb"</(?:\w+:)?si>", archive.read(store))]
    most_cells = sum(archive.getinfo(sheet).file_size for sheet in sheets) / len('<c t="s"><v>0</v></c>')
    if max(lengths, default=0) * most_cells > limits.MAX_UNPACKED_BYTES:
        blocks = (block for sheet in sheets for block in _blocks(archive, sheet))
        uses = Counter(int(index) for block in blocks for index in _SHARED_CELL.findall(block))
        check_bytes(sum(length * uses[index] for index, length in enumerate(lengths)))


def _rectangle(archive: zipfile.ZipFile, sheet: str) -> int:
    """How many cells lie above and to the left of the furthest filled ones."""
    height = 0
    width = 0
    for block in _blocks(archive, sheet):
        if cells := _FILLED_CELL.findall(block):
            height = max(height, int(cells[-1][1]))
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
    return height * width


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as member:
        yield from iter(lambda: member.read(2**24), b"")
