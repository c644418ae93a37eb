"""Formats beyond plain CSV, and what lies under a table."""

import contextlib
import datetime
import gzip
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from auditkit.errors import InputError
from auditkit.io import delimited
from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions
from tests.helpers import ROOT

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "name": [f"c{k}" for k in range(40)],
        "amount": (RNG.random(40) * 100).round(2),
        "visits": RNG.integers(30, size=40),
        "grade": RNG.choice(["Good", "Average"], 40),
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
SUMS = [round(TABLE.amount.sum(), 2), TABLE.visits.sum()]
MEANS = [round(TABLE.amount.mean(), 1), round(TABLE.visits.mean(), 1)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def read(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    return read_table(path, ReadOptions())


def write_packed_database(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        TABLE.to_sql("t", database, index=False)
    path.write_bytes(gzip.compress(path.read_bytes()))


WRITERS = {
    "feather": TABLE.to_feather,
    "stata": lambda path: TABLE.astype({"grade": "category"}).to_stata(path, write_index=False),
    "stata 14": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "json lines": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "packed parquet": lambda path: path.write_bytes(gzip.compress(TABLE.to_parquet())),
    "packed database": write_packed_database,
    "named index": lambda path: TABLE.set_index("name").to_parquet(path),
    "parts": lambda path: TABLE.to_parquet(path, partition_cols=["grade"]) or (path / "_SUCCESS").touch(),
}


@pytest.mark.parametrize("form", WRITERS)
def test_a_typed_format_gives_the_table(path, form):
    WRITERS[form](path)
    frame = read(path).frame
    pd.testing.assert_frame_equal(frame.set_index("name").loc[TABLE.name].reset_index(), TABLE, check_exact=True)


def test_a_sas_transport_file_keeps_its_zeros():
    frame = read(ROOT / "tests" / "fixtures" / "table.xpt").frame
    assert frame.to_dict("list") == {"code": ["01", "02", "01"], "x": [0.5, 0, -2], "y": [0, 1, 1]}


def test_the_far_dates_that_spark_writes_do_not_wrap_around(path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1), datetime.datetime(2024, 1, 31)]
    pyarrow.parquet.write_table(
        pa.table({"until": days}), path, use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read(path).frame["until"].dt.year.tolist() == [9999, 1, 2024]


def test_a_parquet_file_may_repeat_a_name(path):
    pyarrow.parquet.write_table(pa.table([["x", "y"], ["u", "v"]], names=["a", "a"]), path)
    assert read(path).frame.to_dict("list") == {"a": ["x", "y"], "a_2": ["u", "v"]}


def test_long_keys_with_a_gap_keep_their_digits(path):
    pyarrow.parquet.write_table(pa.table({"key": [2**60, 2**60 + 1, None], "x": [1, 2, 3]}), path)
    assert read(path).frame["key"].nunique() == 2


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_a_header_that_is_one_name_short_has_row_names_before_it(path, separator):
    tidied = read(path, TABLE.to_csv(index_label=False, sep=separator))
    pd.testing.assert_frame_equal(tidied.frame.drop(columns="column_1"), TABLE)
    assert "as R writes it" in tidied.changes[0].text


FOOTERS = {
    "total": [["Total", *SUMS]],
    "total in other words": [["All customers", *SUMS]],
    "total in another language": [["Razem", *SUMS]],
    "total without a label": [[None, *SUMS]],
    "total and mean": [["Total", *SUMS], ["Mean", *MEANS]],
    "source": [["Source: billing"]],
    "lone word": [["Confidential"]],
    "in another column": [[], [None, None, None, "Prepared by finance"]],
    "everything": [[], ["Grand total", *SUMS], [], ["* provisional"], ["Exported", "2024-05-01"], []],
}


@pytest.mark.parametrize("form", ["sheet", "csv", "short lines"])
@pytest.mark.parametrize("footer", FOOTERS)
def test_totals_and_footnotes_are_not_cases(path, footer, form):
    rows = [[*row, *[None] * (4 - len(row))] for row in FOOTERS[footer]]
    below = pd.DataFrame(rows, columns=TABLE.columns, dtype=object)
    text = below.to_csv(index=False, header=False, lineterminator="\n")
    if form == "sheet":
        with path.open("wb") as file:
            pd.concat([TABLE.astype(object), below]).to_excel(file, index=False)
    elif form == "csv":
        path.write_text(CSV + text)
    else:
        path.write_text(CSV + "\n".join(line.rstrip(",") for line in text.splitlines()))
    tidied = read(path)
    pd.testing.assert_frame_equal(tidied.frame, TABLE)
    assert any("total" in change.text or "footnote" in change.text for change in tidied.changes)


def with_subtotals(label, factor=1):
    parts = []
    for start in range(0, 40, 10):
        block = TABLE[start : start + 10]
        total = {"name": label.format(start), "amount": round(block.amount.sum() * factor, 2)}
        parts += [block.astype(object), pd.DataFrame([total])]
    return pd.concat(parts)


@pytest.mark.parametrize("label", ["Subtotal", "Total", "Branch {} Total", "Summe {}"])
@pytest.mark.parametrize("form", ["to_csv", "to_excel"])
def test_subtotals_among_the_rows_are_not_cases(path, label, form):
    grand = pd.DataFrame([{"name": "Total", "amount": SUMS[0]}])
    with path.open("wb") as file:
        getattr(pd.concat([with_subtotals(label), grand]), form)(file, index=False)
    tidied = read(path)
    pd.testing.assert_frame_equal(tidied.frame, TABLE)
    assert any("subtotal rows left out" in change.text for change in tidied.changes)


def test_rows_named_like_totals_that_add_nothing_up_are_cases(path):
    assert len(read(path, with_subtotals("Total loss", 0.1).to_csv(index=False)).frame) == 44


def test_lists_are_read_in_any_column(path):
    pd.DataFrame({"a": [[1], [2], None], "name": ["Total a", "b", "Total c"], "b": [[1]] * 3}).to_parquet(path)
    assert read(path).frame["a"].tolist()[:2] == ["[1]", "[2]"]


def test_long_keys_in_json_keep_their_digits_beside_a_null(path):
    keys = read(path, '{"key": 9007199254740993, "x": 1}\n{"key": null, "x": 2}\n{"x": 3}').frame["key"]
    assert (keys[0], keys.isna().sum()) == ("9007199254740993", 2)


def test_a_footnote_may_hold_more_commas_than_the_table(path):
    assert len(read(path, CSV + "Source: billing, CRM, web, 2023, 2024\n(40 rows affected)\n").frame) == 40


def test_a_row_of_sums_under_numbers_alone_is_no_case(path):
    assert len(read(path, TABLE[["amount", "visits"]].to_csv(index=False) + "{},{}\n".format(*SUMS)).frame) == 40


@pytest.mark.parametrize("row", ["Total Energies,5.5,3,", "c40,,,", ",1.5,2,Average", "c40,99999,3,", ",,,Good"])
def test_a_last_row_that_only_resembles_a_footer_is_a_case(path, row):
    assert len(read(path, CSV + row).frame) == 41


@pytest.mark.parametrize("name", ["* great product", "Note: broke at once", "All Saints"])
def test_a_full_last_row_of_usual_values_is_a_case_whatever_its_name(path, name):
    rows = "".join(f"c{k},{k % 13}\n" for k in range(39))
    assert len(read(path, f"name,visits\n{rows}{name},6").frame) == 40


@pytest.mark.parametrize(
    "rest", ["c40,1.5", "c40", "Source: billing\nc40,1.5,2,Good", 'c40,"an open quote\nc41,1,2,Good']
)
def test_a_line_that_is_cut_short_or_amid_the_rows_is_refused(path, rest):
    with pytest.raises(InputError, match="Line 42 has"):
        read(path, CSV + rest)


def test_a_refusal_counts_the_lines_within_cells(path):
    with pytest.raises(InputError, match="Line 6 has 3 cells"):
        read(path, 'a,b\n1,"x\ny"\n\n2,z\n3,4,5\n6,z\n')


def test_rows_keep_their_order_and_numbers_around_odd_lines(path):
    tidied = read(path, "a,b\n1,2\n3,4,\n\n5,6\n  \n7,8,,\n9,10\n11,12\n")
    assert tidied.frame["a"].tolist() == [1, 3, 5, 7, 9, 11]
    assert tidied.numbers.tolist() == [1, 2, 4, 6, 7, 8]


@pytest.mark.parametrize("late", ["", "c,,1,Good\n", "c,pending,1,Good\n", "Total,1.5,1,\n\nSource: billing\n"])
def test_a_large_file_is_read_as_a_small_one_is(path, monkeypatch, late):
    rows = "".join(f"c{k},{k / 7},{k % 5},Good\n" for k in range(300))
    small = read(path, "name,amount,visits,grade\n" + rows + late)
    monkeypatch.setattr(delimited, "LARGE_FILE_BYTES", 0)
    large = read(path)
    pd.testing.assert_frame_equal(large.frame, small.frame, check_exact=True)
    assert (large.changes, large.schema) == (small.changes, small.schema)
