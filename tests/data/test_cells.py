import datetime
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditkit.compat import NATIVE_TEXT
from auditkit.errors import InputError
from auditkit.io.cells import tidy
from auditkit.io.dates import as_dates
from auditkit.io.schema import Change
from auditkit.study.blocks import ReadOptions

DAYS = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-03")]


def column(cells, **options):
    """One column tidied: its values with None for gaps, its type, and what was said about it."""
    cells = cells if isinstance(cells, pd.Series) else pd.Series(cells, dtype=object)
    tidied = tidy(cells.to_frame("x"), ReadOptions(**options))
    result = tidied.frame["x"]
    values = [None if pd.isna(cell) else cell for cell in result.tolist()]
    return values, str(result.dtype), "; ".join(change.text for change in tidied.changes)


def arrow(cells, kind=None):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells, kind)))


def test_a_clean_frame_comes_back_equal_with_nothing_to_report():
    frame = pd.DataFrame({"n": [1, 2], "x": [0.5, np.nan], "b": [True, False], "s": ["Yes", "No"], "d": DAYS})
    frame["d"] = frame["d"].dt.as_unit("us")
    tidied = tidy(frame.set_axis([7, 7]), ReadOptions())
    pd.testing.assert_frame_equal(tidied.frame, frame)
    assert tidied.changes == ()


def test_the_callers_frame_is_never_changed():
    frame = pd.DataFrame({" a": [" x", "NA"], "b": [np.inf, 1.5], "c": [0.5, 1.5], "d": [1, 2]})
    before = frame.copy()
    assert list(tidy(frame, ReadOptions()).frame) == [*"abcd"]
    pd.testing.assert_frame_equal(frame, before)


def test_names_become_unique_text_without_taking_one_in_use():
    long = "n" * 129
    names = ["a", " a ", "a_2", "", None, 3.0, "年龄", "العمر", "[x]<$y$", long + "1", long + "2"]
    tidied = tidy(pd.DataFrame([range(11)], columns=pd.Index(names, dtype=object)), ReadOptions())
    assert list(tidied.frame) == ["a", "a_3", "a_2", "column_4", "column_5", "3", *names[6:]]
    assert [change.column for change in tidied.changes] == ["a_3", "column_4", "column_5"]


@pytest.mark.parametrize(
    ("cells", "values", "dtype", "said"),
    [
        (["1", "2.0", "3e2", "+4"], [1, 2, 300, 4], "int64", ""),
        (["1.5", "", " ", " 2 "], [1.5, None, None, 2], "float64", "1 blank cell read as missing"),
        (["1", "NA", "NA"], [1, None, None], "float64", "2 'NA' cells read as missing"),
        (["1", "None"], [1, None], "float64", "1 'None' cell read as missing"),
        ([1.5, np.inf, -np.inf], [1.5, None, None], "float64", "2 infinite values read as missing"),
        (["1,5", "2"], [1.5, 2], "float64", "decimal commas read as points"),
        (["1,234.5", "12,34,567"], [1234.5, 1234567], "float64", "thousands separators removed"),
        (["1\u202f234", "1'000"], [1234, 1000], "int64", "thousands separators removed"),
        (["$1.50", "-$2"], [1.5, -2], "float64", "currency signs removed"),
        (["7%", "1.1 %"], [0.07, 0.011], "float64", "percentages read as fractions of 1"),
        (["1.5 kg", "2 kg"], [1.5, 2], "float64", "the unit after each number removed"),
        (["−1", "２"], [-1, 2], "int64", ""),
        (["9007199254740993", "1"], [2**53 + 1, 1], "int64", ""),
        (["TRUE", "false", " True"], [True, False, True], "bool", ""),
        ([True, None], [True, None], "boolean", ""),
        ([Decimal("0.1"), Decimal("2E+1")], [0.1, 20], "float64", ""),
        ([1, "2", 3.0], [1, 2, 3], "int64", ""),
        ([1, 1.0, "1", "A", "B", "C", True], ["1", "1", "1", "A", "B", "C", "True"], NATIVE_TEXT, ""),
        ([None, None], [None, None], "float64", ""),
        (["None", "NA", "-", ""], ["None", None, "-", None], NATIVE_TEXT, "1 'NA' cell read as missing"),
        (["None", "None"], ["None", "None"], NATIVE_TEXT, ""),
        (["a ", "a", "A"], ["a", "a", "A"], NATIVE_TEXT, "spaces or accents tidied in 1 cell"),
        (["No", "No", "NO"], ["No"] * 3, NATIVE_TEXT, "1 yes/no cell given the commonest letter case"),
        (
            [[1, 2], {"b", "a"}],
            ["[1, 2]", "['a', 'b']"],
            NATIVE_TEXT,
            "lists and other compound values read as text",
        ),
        ([day.date() for day in DAYS], DAYS, "datetime64[us]", ""),
        ([datetime.timedelta(minutes=1), None], [60, None], "float64", "durations read as seconds"),
        (
            pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
            DAYS,
            "datetime64[us]",
            "times converted to UTC",
        ),
        (pd.Series([1, None], dtype="Int8"), [1, None], "float64", ""),
        (pd.Series([0.0, 1.5], dtype="Sparse[float]"), [0, 1.5], "float64", ""),
        (arrow([True, None]), [True, None], "boolean", ""),
        (arrow([Decimal("1.10")]), [1.1], "float64", ""),
        (arrow([day.date() for day in DAYS]), DAYS, "datetime64[us]", ""),
        (arrow([[1], None]), ["[1]", None], NATIVE_TEXT, "lists and other compound values read as text"),
        (arrow(["a", "b"], pa.dictionary(pa.int8(), pa.string())), ["a", "b"], "category", ""),
    ],
)
def test_cells_get_their_plain_type_and_conversions_are_listed(cells, values, dtype, said):
    assert column(cells) == (values, dtype, said)


def test_accountants_negatives_are_negative():
    assert column(["(1.5)", "2-", "3"])[0] == [-1.5, -2, 3]


def test_a_stray_word_among_measurements_is_a_gap_and_is_not_quoted():
    values, dtype, said = column([*map(str, range(40)), "ask Maria"])
    assert (values, dtype, said) == ([*range(40), None], "float64", "1 cell with no number read as missing")


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2"] * 10 + ["3+"],
        [*map(str, range(30)), *"ABCDEFGH"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["9007199254740993", "9007199254740992", None],
        ["01", "1", "2"],
        ["020", "100"],
        ["250.1", "250.10"] * 2,
        ["1.10", "1.20", "2.0"] * 2,
        ["$1", "$2", "3", "4", "€1"],
    ],
)
def test_numbers_stay_text_with_a_reason_where_converting_would_lose_something(cells):
    values, dtype, said = column(cells)
    assert (values, dtype) == (cells, NATIVE_TEXT)
    assert said.startswith("kept as text")


@pytest.mark.parametrize(("cells", "mark"), [(["1,250", "980"], "."), (["1.250", "980"], ",")])
def test_a_mark_that_could_be_decimal_or_thousands_needs_the_setting(cells, mark):
    with pytest.raises(InputError, match=r"column 'x'.*data\.decimal"):
        column(cells)
    assert column(cells, decimal=mark)[0] == [1250, 980]
    assert column(cells, decimal="," if mark == "." else ".")[0] == [1.25, 980]


@pytest.mark.parametrize(("other", "expected"), [("0.5", 1234), ("0,5", 1.234)])
def test_another_column_settles_the_decimal_mark(other, expected):
    assert tidy(pd.DataFrame({"x": ["1,234"], "y": [other]}), ReadOptions()).frame["x"][0] == expected


def test_a_real_number_among_texts_is_not_reread_with_the_decimal_comma():
    assert column([1.234, "2,5", "1"], decimal=",")[0] == [1.234, 2.5, 1]


def test_declared_missing_words_replace_the_usual_ones_in_text_and_apply_to_numbers():
    assert column(["NA", "EU", "tbd"], missing=["tbd"])[0] == ["NA", "EU", None]
    assert column(["NA", "-999.0", "1"], missing=["-999"])[0] == [None, None, 1]
    assert column(pd.Series([-999, 1]), missing=["-999"])[0] == [None, 1]


def test_categories_keep_their_order_and_lose_unused_levels():
    given = pd.DataFrame({"x": pd.Categorical([1, None, 3], categories=[3, 2, 1], ordered=True)})
    tidied = tidy(given, ReadOptions())
    expected = pd.Series(pd.Categorical(["1", None, "3"], categories=["3", "1"], ordered=True), name="x")
    pd.testing.assert_series_equal(tidied.frame["x"], expected)
    assert tidied.changes == (Change("x", "1 unused level removed"),)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03T00:00:00"],
        ["2024/1/31", "2024/2/3"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/24 12:00 AM", "2/3/24 12:00 AM"],
        ["31.01.2024 00:00", "03.02.2024"],
        ["31-Jan-24", "3 February 2024"],
        ["Jan 31, 2024", "February 3rd, 2024"],
        ["2024-01-31T01:00:00+01:00", "2024-02-03T00:00:00Z"],
    ],
)
def test_usual_date_spellings_give_the_same_dates(cells):
    assert column(cells)[:2] == (DAYS, "datetime64[us]")


@pytest.mark.parametrize("cells", [["01/02/2024", "03/02/2024"], ["13/02/2024", "02/13/2024"]])
def test_day_and_month_are_never_guessed(cells):
    values, dtype, said = column(cells)
    assert (values, dtype) == (cells, NATIVE_TEXT)
    assert "data.day_first" in said
    with pytest.raises(InputError, match=r"'when'.*data\.day_first"):
        as_dates(pd.Series(cells, name="when"), None)


def test_the_day_first_setting_settles_the_order():
    assert column(["03/02/2024"], day_first=True)[0] == [DAYS[1]]
    assert column(["02/03/2024"], day_first=False)[0] == [DAYS[1]]


def test_a_time_column_may_hold_months_or_numbers_but_not_other_words():
    months = as_dates(pd.Series(["2024-02", None, "Jan 2024"], index=[5, 6, 7]), None)
    assert months.dropna().to_dict() == {5: pd.Timestamp("2024-02-01"), 7: pd.Timestamp("2024-01-01")}
    assert as_dates(pd.Series([2021, 2020]), None).tolist() == [2021, 2020]
    for word in ("soon", "now"):
        with pytest.raises(InputError, match=f"1 cell that cannot be read as a date, such as '{word}'"):
            as_dates(pd.Series(["2024-01-31", word]), None)


def test_version_numbers_are_not_dates():
    assert column(["1.2.10", "1.13.11"]) == (["1.2.10", "1.13.11"], NATIVE_TEXT, "")


CELLS = [
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.datetimes(),
    st.text(max_size=5),
    st.text("0123456789.,-+e%$() '", max_size=8),
    st.from_regex(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}", fullmatch=True),
]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.one_of(*(st.lists(kind, max_size=6) for kind in [*CELLS, st.one_of(CELLS)])))
def test_any_cells_end_in_a_plain_type_or_a_refusal(cells):
    try:
        values, dtype, _ = column(cells)
    except InputError as error:
        assert "data.decimal" in str(error)
        assert any(isinstance(cell, str) and re.search(r"\d[.,]\d{3}", cell) for cell in cells)
    else:
        assert len(values) == len(cells)
        assert dtype in ("int64", "float64", "bool", "boolean", "datetime64[us]", NATIVE_TEXT)
