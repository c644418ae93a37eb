"""Small files that would take all memory or all time are refused, in a process that has little of either."""

import contextlib
import gzip
import signal
import sqlite3
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from auditkit.errors import InputError
from auditkit.io import limits
from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions

COUNTING = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c)"
CAPPED_READER = """
import resource, sys
from pathlib import Path
from auditkit.errors import InputError
from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions

resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
try:
    read_table(Path(sys.argv[1]), ReadOptions(table="v" if sys.argv[1].endswith(".db") else None))
except InputError as error:
    print(error)
"""


def write_view(path, select):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute(f"CREATE VIEW v AS {COUNTING} {select}")


def write_repeated_text(path, nested=False):
    texts = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 100_000])
    column = pa.ListArray.from_arrays([0, len(texts)], texts) if nested else texts
    pyarrow.parquet.write_table(pa.table({"a": column}), path, store_schema=False, write_statistics=False)


def write_far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = "a"
    book.active["XFD1048576"] = 1
    book.save(path)


def write_shared_text(path):
    row = "<row>" + '<c t="s"><v>0</v></c>' * 100 + "</row>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 32_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{row * 4000}</sheetData></worksheet>")


BOMBS = {
    "rows.db": lambda path: write_view(path, "SELECT x, hex(zeroblob(500)) FROM c"),
    "work.db": lambda path: write_view(path, "SELECT max(x) FROM c"),
    "text.parquet": write_repeated_text,
    "lists.parquet": lambda path: write_repeated_text(path, nested=True),
    "far.xlsx": write_far_cell,
    "text.xlsx": write_shared_text,
    "rows.csv.gz": lambda path: path.write_bytes(gzip.compress(b"1,2\n" * 2**22) * 1000),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("name", BOMBS)
def test_a_table_past_the_limits_is_refused_with_little_memory_and_time(tmp_path, name):
    BOMBS[name](tmp_path / name)
    done = subprocess.run([sys.executable, "-c", CAPPED_READER, tmp_path / name], capture_output=True, text=True)
    assert "the limit" in done.stdout, done.stderr


def test_a_query_has_a_budget_of_work(tmp_path, monkeypatch):
    write_view(tmp_path / "t.db", "SELECT max(x) FROM c")
    monkeypatch.setattr(limits, "MAX_QUERY_STEPS", 10**6)
    with pytest.raises(InputError, match="may never end"):
        read_table(tmp_path / "t.db", ReadOptions(table="v"))
    ending = ReadOptions(query=f"{COUNTING} SELECT x, ';' AS mark FROM c LIMIT 50; -- fifty")
    assert len(read_table(tmp_path / "t.db", ending).frame) == 50


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer signals")
def test_ctrl_c_ends_a_query(tmp_path):
    write_view(tmp_path / "t.db", "SELECT max(x) FROM c")
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        with pytest.raises(KeyboardInterrupt) as stopped:
            read_table(tmp_path / "t.db", ReadOptions(table="v"))
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert stopped.traceback[-1].name == "read_sqlite"
