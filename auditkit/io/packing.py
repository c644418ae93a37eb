"""Compressed files, and the limits on a table's size."""

import bz2
import contextlib
import gzip
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from auditkit.errors import InputError
from auditkit.io import limits

_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


def check_shape(rows: int, columns: int) -> None:
    if rows > limits.MAX_ROWS:
        raise InputError(f"The table has more than {limits.MAX_ROWS:,} rows, the limit. Audit a sample of it.")
    if columns > limits.MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {limits.MAX_COLUMNS:,}. Export fewer.")


def check_bytes(size: float) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the table is larger than {limits.MAX_UNPACKED_BYTES / 2**30:g} GiB, the limit. "
            "Audit a sample of it."
        )


def signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself or, if it is compressed, a temporary copy of its content."""
    with contextlib.ExitStack() as stack:
        raw = stack.enter_context(path.open("rb"))
        try:
            if (stream := _open(path, raw)) is not None:
                size = path.stat().st_size
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "table")
                with stream, path.open("wb") as copy:
                    while block := stream.read(2**20):
                        copy.write(block)
                        # The rate so far refuses a huge file long before it has filled the disk.
                        if copy.tell() > limits.MAX_UNPACKED_BYTES / 32:
                            check_bytes(copy.tell() * size / raw.tell())
        except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(f"The file cannot be unpacked ({error}). Fetch or export it again.") from None
        yield path


def _open(path: Path, raw: IO[bytes]) -> IO[bytes] | None:
    start = signature(path)
    for magic, opener in _STREAMS.items():
        if re.match(magic, start):
            stream: IO[bytes] = opener(raw)
            return stream
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    archive = zipfile.ZipFile(raw)
    check_bytes(sum(member.file_size for member in archive.infolist()))
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return None
    # Skip folders, and the hidden files that macOS adds.
    files = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    if len(files) != 1:
        raise InputError(f"The zip archive holds {len(files)} files. Unpack it and name the one with the table.")
    return archive.open(files[0])
