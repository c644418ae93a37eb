import bz2
import contextlib
import gzip
import json
import lzma
import sqlite3
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditkit.errors import InputError
from auditkit.io import limits
from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions
from tests.helpers import real

TABLE = pd.DataFrame(
    {
        "id": range(1, 13),
        "city": ["Köln", 'Rome, "old"', "北京"] * 4,
        "amount": [1234.5, np.nan, -0.1, 1 / 8] * 3,
        "seen": pd.date_range("2024-01-25", periods=12, freq="36h", unit="us"),
        "churn": ["Yes", "No"] * 6,
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


@pytest.fixture
def path(tmp_path):
    """No suffix, since only the content may decide the format."""
    return tmp_path / "my table #1?"


def read(path, content=None, expect=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ReadOptions(**options), expect)


def said(tidied):
    return [change.text for change in tidied.changes]


def write_database(path, **tables):
    with contextlib.closing(sqlite3.connect(path)) as database:
        for name, frame in tables.items():
            frame.astype({"seen": str}).to_sql(name, database, index=False)


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save(path)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


WRITERS = {
    "csv": lambda path: path.write_bytes(CSV.encode()),
    "gzip": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "bzip2": lambda path: path.write_bytes(bz2.compress(CSV.encode())),
    "xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "zip": lambda path: write_zip(path, {"a/t.csv": CSV, "__MACOSX/a/._t.csv": "x"}),
    "excel": lambda path: write_workbook(path, data=[list(TABLE), *TABLE.to_numpy()]),
    "parquet": lambda path: TABLE.astype({"city": "category"}).to_parquet(path),
    "sqlite": lambda path: write_database(path, **{'my "orders"': TABLE}),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_gives_the_same_frame_and_nothing_to_report(path, form):
    WRITERS[form](path)
    tidied = read(path)
    pd.testing.assert_frame_equal(tidied.frame, TABLE, check_exact=True)
    assert tidied.changes == ()


SPELLINGS = {
    "bom and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "spaces": TABLE.to_csv(index=False, sep=" ", na_rep="NA"),
    "german": TABLE.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
    "padded": TABLE.to_csv(index=False, sep=";", quoting=1).replace(";", "; "),
    "declared separator": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "title": '"Churn, by\ncity"\n\nExported,2024-05-01\n' + CSV,
    "padded title": "Churn,,,,\n,,,,\n" + CSV,
    "group titles": "Who,,What,,\n" + CSV,
    "codes above the names": "X1,X2,X3,X4,Y\n" + CSV,
    "units": f"{HEADER}\n,,EUR,,\n{BODY}",
    "empty rows": f"{HEADER}\n\n,,,,\n  \n{BODY},,,,\n\n",
    "separator after every line": CSV.replace("\n", ",\n"),
    "separator after the header": f"{HEADER},\n{BODY}",
    "separator after the data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "totals": CSV + "Total,,3703.575,,\n",
    "repeated header": CSV.replace("\n7,", f"\n{HEADER}\n7,"),
}


@pytest.mark.parametrize("expect", ["churn", "chrun"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_as_people_save_it_gives_the_clean_frame(path, spelling, expect):
    pd.testing.assert_frame_equal(read(path, SPELLINGS[spelling], expect).frame, TABLE, check_exact=True)


def test_what_is_left_out_is_listed(path):
    assert said(read(path, f"Churn\nMay\n{HEADER}\n,,EUR,,\n{BODY},,,,\nTotal,,1,,\n")) == [
        "2 lines above the header skipped",
        "1 line of units or labels below the header skipped",
        "1 empty row left out",
        "a last row of totals left out",
    ]


def test_floats_from_text_have_the_same_bits(path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=2000) * 10.0 ** rng.integers(-30, 30, 2000), "y": 0.5})
    for form in ({}, {"sep": ";", "decimal": ","}):
        pd.testing.assert_frame_equal(read(path, frame.to_csv(index=False, **form)).frame, frame, check_exact=True)


@pytest.mark.parametrize(
    "rows",
    [
        ["A1 6 1", "A2 48 2", "A1 12 1", "A1 9 2"],
        ["  1.5   20  0 ", " 12.5    3  1 ", "  2.0    4  1 "],
        ["5.1,3,red"] * 120 + ["6.2,2,blue"] * 120,
        ["p,x,s", "e,x,y", "p,b,s", "e,x,s"] * 5,
        ["?,2,1", "3,4,0", "5,7,1"],
    ],
)
def test_a_file_without_a_header_keeps_every_row_and_numbers_its_columns(path, rows):
    tidied = read(path, "\n".join(rows), expect="1")
    assert (list(tidied.frame), len(tidied.frame)) == (["0", "1", "2"], len(rows))
    assert "no header found: columns are numbered from 0" in said(tidied)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("0,1,2", "5,3,1"),
        ("region,2019,2020,2021", "north,5,3,1"),
        ("a,b", "x,y"),
        ("t,0,1,y", "2024-01-01,2,3,1"),
    ],
)
def test_headers_of_numbers_or_above_only_words_are_headers(path, header, row):
    assert list(read(path, "\n".join([header, *[row] * 5])).frame) == header.split(",")


def test_a_first_row_with_stray_words_is_still_data(path):
    frame = read(path, "a,b,kind\npending,pending,x\n" + "1.5,2.5,x\n" * 30).frame
    assert (list(frame), len(frame)) == (["a", "b", "kind"], 31)


def test_the_target_or_the_setting_chooses_between_two_headers(path):
    assert list(read(path, "X1,X2,X3,X4,Y\n" + CSV, "Y").frame) == ["X1", "X2", "X3", "X4", "Y"]
    assert list(read(path, "\n7,5\n1,2\n3,4\n", header=2).frame) == ["7", "5"]
    assert read(path, "a,b\nx,y\n", header=0).frame["0"].tolist() == ["a", "x"]


def test_repeated_blank_and_empty_columns_are_kept(path):
    frame = read(path, ",a,a,none\n0,1,2,\n1,3,4,\n").frame
    assert list(frame) == ["column_1", "a", "a_2", "none"]
    assert frame["none"].isna().all()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_the_setting(path, encoding):
    with pytest.raises(InputError, match=r"not UTF-8.*data\.encoding"):
        read(path, ("city,n\n" + "Rome,1\n" * 5000 + "Köln,2\n").encode(encoding))
    assert read(path, encoding=encoding).frame["city"].iloc[-1] == "Köln"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n" + "1,2\n" * 500 + "1,2,3\n", {}, "Line 502 has 3 cells but the table has 2"),
        ("a,b,c\n1,2,3\n1,2\n4,5,6\n", {}, "Line 3 has 2 cells"),
        ("a,b,c\n1,2\n4,5,6\n7,8,9\n", {}, "Line 2 has 2 cells"),
        ("a,b\n1,2,3\n1,5,6\n", {}, "Line 2 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', {}, "row 2 is never closed"),
        ('[{"a": 1}]', {}, "JSON"),
        (gzip.compress(CSV.encode())[:-20], {}, "cannot be unpacked"),
        (b"PAR1\x15broken", {}, "Parquet file cannot be read"),
        (b"\xd0\xcf\x11\xe0broken", {}, "workbook cannot be read"),
        (b"SQLite format 3\0broken", {}, "database cannot be read"),
        (CSV, {"encoding": "klingon"}, "data.encoding"),
        (CSV, {"separator": "::"}, "data.separator"),
        (CSV, {"header": 99}, "data.header"),
        (CSV, {"sheet": "a"}, "data.sheet"),
        (CSV, {"query": "SELECT 1"}, "data.query"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_or_setting_is_refused_with_its_cause(path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(path, content, **options)


def test_a_missing_file_a_folder_and_a_zip_of_several_files_are_refused(path):
    for place, message in ((path, "Cannot read"), (path.parent, "no Parquet files")):
        with pytest.raises(InputError, match=message):
            read(place)
    write_zip(path, {"a.csv": CSV, "b.csv": CSV})
    with pytest.raises(InputError, match="holds 2 files"):
        read(path)


def test_the_sheet_with_the_data_is_found_and_can_be_named(path):
    rows = [[], [None, "Churn in May"], *([None, *row] for row in [list(TABLE), *TABLE.to_numpy()])]
    write_workbook(path, notes=[["name", "meaning"], ["churn", "left us"]], may=rows)
    tidied = read(path, expect="churn")
    pd.testing.assert_frame_equal(tidied.frame, TABLE)
    assert said(tidied) == [
        "sheet 3 of 3 read; data.sheet chooses another",
        "1 line above the header skipped",
    ]
    pd.testing.assert_frame_equal(read(path, sheet="may", header=3).frame, TABLE)
    with pytest.raises(InputError, match="Did you mean 'notes'"):
        read(path, sheet="note")


def test_a_spreadsheet_error_is_a_listed_gap(path):
    write_workbook(path, data=[["a", "b"], [1, "#DIV/0!"], [2, 0.5], [3, 1.5]])
    assert said(read(path)) == ["1 '#DIV/0!' cell read as missing"]


def test_a_database_of_several_tables_needs_a_table_or_a_query(path):
    write_database(path, old=TABLE[:2], new=TABLE)
    with pytest.raises(InputError, match=r"data\.table.*'old', 'new'"):
        read(path)
    assert len(read(path, table="old").frame) == 2
    assert read(path, query="SELECT id FROM new WHERE id > 10").frame["id"].tolist() == [11, 12]


@pytest.mark.parametrize("query", ["DELETE FROM t", "SELECT 1; DROP TABLE t", "VACUUM INTO '{}'", "ATTACH '{}' AS b"])
def test_a_query_can_write_nothing(path, query):
    write_database(path, t=TABLE)
    before = path.read_bytes()
    with pytest.raises(InputError, match="one SELECT"):
        read(path, query=query.format(path.with_name("copy")))
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 11), ("MAX_COLUMNS", 4), ("MAX_UNPACKED_BYTES", 300)])
def test_every_format_is_held_to_the_limits(path, monkeypatch, form, limit, value):
    WRITERS[form](path)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        read(path)


def test_six_hundred_columns_are_read(path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 600))).add_prefix("x")
    pd.testing.assert_frame_equal(read(path, frame.to_csv(index=False)).frame, frame, check_exact=True)


def test_leading_zeros_are_dropped_from_numbers_unless_they_tell_codes_apart(path):
    tidied = read(path, "a,b\n020,01\n100,1\n")
    assert tidied.frame.to_dict("list") == {"a": [20, 100], "b": ["01", "1"]}
    assert said(tidied) == ["leading zeros dropped", "kept as text: some codes differ only in their leading zeros"]


WORDS = st.text("abXY é北,;|'\"\n\t", max_size=6).map(lambda middle: f"w{middle}w")
KINDS = [
    st.integers(-(10**12), 10**12),
    st.floats(-1e9, 1e9).filter(lambda number: number % 1),
    st.booleans(),
    st.datetimes(pd.Timestamp("1900"), pd.Timestamp("2200")),
    WORDS,
]
COLUMNS = st.lists(st.one_of(*(st.lists(kind, min_size=4, max_size=4) for kind in KINDS)), min_size=1, max_size=3)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(columns=COLUMNS, separator=st.sampled_from(",;\t|"), decimal=st.sampled_from(".,"), quoting=st.integers(0, 1))
def test_any_table_comes_back_as_it_was_saved(tmp_path_factory, columns, separator, decimal, quoting):
    frame = pd.DataFrame({**{f"c{place}": cells for place, cells in enumerate(columns)}, "y": [0.5, 1, 0, 1]})
    text = frame.to_csv(index=False, sep=separator, decimal=decimal, quoting=quoting, lineterminator="\n")
    found = read(tmp_path_factory.mktemp("table") / "t.csv", text, "y").frame
    assert {name: found[name].tolist() for name in found} == {name: frame[name].tolist() for name in frame}


@pytest.mark.slow
def test_the_real_tables_need_no_setting():
    for table in json.loads(real("catalog.json").read_bytes()):
        frame = read(real(table["file"])).frame
        assert len(frame) == table["rows"], table["name"]
        target = frame[str(table["target"])]
        assert target.notna().all(), table["name"]
        assert table["positive"] is None or table["positive"] in target.tolist(), table["name"]
