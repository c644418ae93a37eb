"""How auditkit shows that it wrote a file: by the folder's record of hashes, or by a seal in the file itself."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

RECORD = ".auditkit.sha256"
HEADING = "# What auditkit wrote in this folder. It replaces no other bytes.\n"
ENTRY = re.compile(r"^([0-9a-f]{64})  (.+)$", re.MULTILINE)
"""A line as `sha256sum` prints it."""
SEAL = b"# Written by auditkit. SHA-256 of the lines below: "
Record = dict[str, set[str]]
"""The hashes of each file. While a file is being replaced it has two."""


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sealed(text: bytes) -> bytes:
    """A file that differs from run to run vouches for itself, so that the record can stay the same."""
    return SEAL + sha256(text).encode() + b"\n" + text


def is_sealed(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(len(SEAL)) != SEAL:
            return False
        stated, _, text = stream.read().partition(b"\n")
    return stated == sha256(text).encode()


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both kinds of separator.
    return not path.anchor and ".." not in path.parts and PurePosixPath(name).as_posix() == name


def read_record(folder: Path) -> Record | None:
    """None if something else has the record's name. A record may be a stranger's, so it names nothing outside."""
    file = folder / RECORD
    if not file.exists():
        return {}
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    if not text.startswith(HEADING):
        return None
    record = defaultdict[str, set[str]](set)
    for digest, name in ENTRY.findall(text):
        if _stays_inside(name):
            record[name].add(digest)
    return dict(record)


def record_text(record: Mapping[str, set[str]]) -> bytes:
    lines = [f"{digest}  {name}\n" for name in sorted(record) for digest in sorted(record[name])]
    return (HEADING + "".join(lines)).encode(errors="replace")
