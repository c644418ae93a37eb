"""Recognise our files where no record lists them: those of the first release, and copies without hidden files.

A likeness does not show that nobody has edited a file, so these are moved out of the way and never deleted.
"""

import re
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

SITE_INDEX = rb"\.table colgroup, \.table thead \{ display: none; \}|\baudits\.css\b"
MARKS = {
    "results.json": rb'\A\{\s*"schema": \d+,\s*"title":',
    "report.html": rb'<meta name="generator" content="auditkit">',
    "report.pdf": rb"(?s)\A%PDF.*/EmbeddedFile\s*/Subtype /application#2fjson",
    "summary.md": rb"\| Question \| Answer \||, table [0-9a-f]{12}\.",
    "report.qmd": rb"body-classes: audit",
    "report.css": rb"font-family: Audit;",
    "audit.log": rb"\d+ fits made, \d+ read from the cache",
    "model.skops": rb'"__module__": "auditkit\.saving"',
    "index.qmd": rb"body-classes: audit",
    "index.html": rb'<body class="[^"]*\baudit\b',
}
PAGES = ("report.qmd", "index.qmd", "index.html")
COMPANIONS = {"figures/*-*": PAGES, "logo.*": PAGES, "model_features.py": ("model.skops",)}
"""Files with no mark of their own, and the files that they come with."""
SCORES = re.compile(rb"row,(score(_[^,\n]*)?,)*prediction\r?\n1,")


def _holds(file: Path, mark: bytes) -> bool:
    return file.is_file() and re.search(mark, file.read_bytes()) is not None


def is_audit(folder: Path) -> bool:
    return _holds(folder / "results.json", MARKS["results.json"])


def is_page(folder: Path) -> bool:
    """Whether this is the folder of one audit in a built site."""
    return is_audit(folder) and _holds(folder / "index.html", MARKS["index.html"])


def is_site(folder: Path, index: str = "index.html") -> bool:
    return _holds(folder / index, SITE_INDEX)


def _of_an_audit(folder: Path, name: str) -> bool:
    if not is_audit(folder):
        return False
    if name in MARKS:
        return _holds(folder / name, MARKS[name])
    owners = [owner for pattern, owners in COMPANIONS.items() if fnmatch(name, pattern) for owner in owners]
    return any(_holds(folder / owner, MARKS[owner]) for owner in owners)


def _of_a_site(folder: Path, name: str) -> bool:
    first, *rest = PurePosixPath(name).parts
    if name in ("index.html", "index.qmd"):
        return is_site(folder, name)
    has_index = is_site(folder) or is_site(folder, "index.qmd")
    if first in ("search.json", "site_libs", "audits.css"):
        return has_index
    return has_index and _of_an_audit(folder / first, "/".join(rest))


def looks_like_ours(folder: Path, name: str) -> bool:
    with (folder / name).open("rb") as stream:
        holds_scores = SCORES.match(stream.read(2**16)) is not None
    return holds_scores or _of_an_audit(folder, name) or _of_a_site(folder, name)
