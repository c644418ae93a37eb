"""A file's bytes, whether or not it is compressed, and the limits on a table's size."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from auditkit.errors import InputError
from auditkit.io import limits

Content = Path | memoryview
"""A file on disk, or the bytes that were unpacked from it."""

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


def check_course(size: int, share_read: float) -> None:
    """The rate so far refuses a huge table long before it has filled the memory."""
    if size > limits.MAX_UNPACKED_BYTES / 32:
        check_bytes(size / share_read)


def opened(content: Content) -> pa.NativeFile:
    return pa.OSFile(str(content)) if isinstance(content, Path) else pa.BufferReader(content)


def size_of(content: Content) -> int:
    return content.stat().st_size if isinstance(content, Path) else len(content)


def content_of(path: Path) -> Content:
    with path.open("rb") as file:
        try:
            stream = _decompressor(file)
            if stream is None:
                return path
            unpacked = io.BytesIO()
            while block := stream.read(2**24):
                unpacked.write(block)
                check_course(unpacked.tell(), file.tell() / size_of(path))
            return unpacked.getbuffer()
        except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(f"The file cannot be unpacked ({error}). Fetch or export it again.") from None


def _decompressor(file: IO[bytes]) -> Any:
    start = file.read(8)
    file.seek(0)
    for magic, opener in _STREAMS.items():
        if re.match(magic, start):
            return opener(file)
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    archive = zipfile.ZipFile(file)
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return None
    # Skip folders, and the hidden files that macOS adds.
    files = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    if len(files) != 1:
        raise InputError(f"The zip archive holds {len(files)} files. Unpack it and name the one with the table.")
    check_bytes(archive.getinfo(files[0]).file_size)
    return archive.open(files[0])
