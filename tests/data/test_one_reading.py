"""The training table settles how every other table is read, and a user's model gets the cells as they were saved."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.errors import InputError
from auditkit.io.cells import tidy
from auditkit.io.raw import Hints
from auditkit.io.read import read_table
from auditkit.study import build_study
from auditkit.study.blocks import ReadOptions

DAY = pd.Timestamp("2024-02-01")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listed(cells):
    return [None if pd.isna(cell) else cell for cell in cells]


def read(cells, like=None, categorical=(), **options):
    """A column x, saved beside a column that shows nothing about the notation."""
    Path("t.csv").write_text(
        "".join(f"{cell};{k}\n" for k, cell in zip("k" + "1" * 99, ["x", *cells], strict=False)), "utf-8"
    )
    return read_table(Path("t.csv"), ReadOptions(**options), "x", categorical, like and like.schema)


@pytest.mark.parametrize(
    ("training", "options", "later", "expected"),
    [
        (["02134", "K1A0B1", "M5V2T6"], {}, ["02134"], ["02134"]),
        (["1", "2", "3+"], {}, ["1.0", "2.0"], ["1", "2"]),
        (["Yes", "Yes", "No"], {}, ["YES", "YES", "Yes"], ["Yes"] * 3),
        (["AA", "Aa"], {}, ["Aa", "aa"], ["Aa", "aa"]),
        (["1.500,5", "2,5"], {}, ["3.900"], [3900]),
        (["1,500.5", "2.5"], {}, ["3,900"], [3900]),
        (["980", "1250"], {"decimal": ","}, ["3.900"], [3900]),
        (["0.5", "2.25"], {}, ["1,5", "2.5"], [1.5, 2.5]),
        (["0.5", "2.25"], {}, ["1,234"], [1234]),
        (["2024-01-31"], {"day_first": True}, ["01/02/2024"], [DAY]),
        (["2024-01-31"], {}, ["2024-02-01", "31/01/2024"], [DAY, pd.Timestamp("2024-01-31")]),
        (["1.5 kg", "2 kg"], {}, ["3 kg"], [3]),
        (["1.5", "2.5", "pending"], {}, ["pending"] * 3, [None] * 3),
        (["1.5", "-999"], {"missing": "-999"}, ["-999", "2"], [None, 2]),
        (["NA", "EU"], {"missing": "?"}, ["NA"], ["NA"]),
        (["31/01/2024", "01/02/2024"], {}, ["01/02/2024"], [DAY]),
        (["01/31/2024"], {}, ["02/01/2024", "2024-02-01"], [DAY, DAY]),
        (["true", "false"], {}, ["1", "FALSE"], [True, False]),
        (["9007199254740993", "1"], {}, ["9007199254740993"], [2**53 + 1]),
    ],
)
def test_a_later_table_is_read_as_the_training_table_was(training, options, later, expected):
    assert listed(read(later, read(training, **options)).frame["x"]) == expected


@pytest.mark.parametrize(
    ("training", "later", "message"),
    [
        (["1.500,5", "2,5"], ["3.900", "0.5"], "data.decimal"),
        (["0.5", "2.25"], ["3.900", "0,5"], "data.decimal"),
        (["980", "1250"], ["3.900"], "data.decimal"),
        (["980", "1250"], ["3,900", "0.5"], "data.decimal"),
        (["980", "1250"], ["3,900", "0,5"], "data.decimal"),
        (["2024-01-31"], ["01/02/2024", "31/01/2024"], "data.day_first"),
        (["1.5", "2.5"], ["1", "low", "high"], "holds numbers in the training table.*'low'"),
        (["1.5 kg", "2 kg"], ["3 lb", "4 lb"], "'3 lb'"),
        (["$1.5", "$2"], ["€3", "€4"], "'€3'"),
        (["31/01/2024"], ["01/31/2024"], "cannot be read as a date"),
        (["2024-01-31"], ["01/02/2024"], "data.day_first"),
        (["true", "false"], ["1", "maybe"], "'maybe'"),
    ],
)
def test_a_later_table_that_contradicts_it_or_cannot_be_told_is_refused(training, later, message):
    with pytest.raises(InputError, match=message):
        read(later, read(training))


def test_a_later_table_may_have_settings_of_its_own():
    assert listed(read(["3.900"], read(["2,5"]), decimal=".").frame["x"]) == [3.9]


def test_the_encoding_and_separator_are_remembered_but_utf8_is_still_read():
    Path("t.csv").write_bytes("city~n\nKöln~1\n".encode("cp1252"))
    like = read_table(Path("t.csv"), ReadOptions(encoding="cp1252", separator="~")).schema
    for text, encoding in (("city~n\nKöln~1\n", "cp1252"), ("CITY,N\nKöln,1\n", "utf-8")):
        Path("t.csv").write_bytes(text.encode(encoding))
        assert read_table(Path("t.csv"), ReadOptions(), like=like).frame["city"].tolist() == ["Köln"]


def test_a_later_table_of_one_column_or_without_a_header_keeps_its_rows():
    for training, later in (
        ("city\nRome\nOslo\n", "city\nNew York\nSan Jose\n"),
        ("p,x\ne,x\np,b\ne,b\n" * 3, "p,x\ne,y\n"),
    ):
        Path("t.csv").write_text(training)
        first = read_table(Path("t.csv"), ReadOptions())
        Path("t.csv").write_text(later)
        assert read_table(Path("t.csv"), ReadOptions(), like=first.schema).frame.shape == (2, first.frame.shape[1])


def test_a_code_that_was_saved_as_a_number_finds_its_level():
    like = read(["02134", "1.10", "K1A0B1", "M5V2T6", "V6B4Y8"]).schema
    pd.DataFrame({"x": [2134, 1.1, 7]}).to_parquet("later.parquet")
    later = read_table(Path("later.parquet"), ReadOptions(), like=like)
    assert later.frame["x"].tolist() == ["02134", "1.10", "7"]
    assert "x" not in later.given


@pytest.mark.parametrize(
    "cells", [[1, 2], [0.5, 1.5], [True, False], ["a", "b"], [DAY, DAY], pd.Categorical(["a", "b"])]
)
def test_a_later_frame_may_have_nothing_in_a_column(cells):
    like = tidy(pd.DataFrame({"x": cells}), ReadOptions()).schema
    later = tidy(pd.DataFrame({"x": [None, None]}), ReadOptions(), Hints(like=like))
    assert listed(later.frame["x"]) == [None, None]


def test_words_under_digits_that_were_passed_as_text_reach_the_model():
    like = tidy(pd.DataFrame({"x": ["10001", "94105"]}), ReadOptions()).schema
    later = tidy(pd.DataFrame({"x": ["10001", "K1A", "M5V"]}), ReadOptions(), Hints(like=like))
    assert listed(later.frame["x"]) == [10001, None, None]
    assert later.given["x"].tolist() == ["10001", "K1A", "M5V"]


def test_a_declared_category_keeps_its_spelling():
    for cells in (["250.1", "250.10"], ["01", "02"], ["1", "1.0"], ["1,234", "5%"]):
        assert read(cells, categorical=("x",)).frame["x"].tolist() == cells
    whole = read(["1", "2"], categorical=("x",))
    assert whole.frame["x"].dtype == "int64"
    assert read(["2.0", "V57", "V58"], whole).frame["x"].tolist() == [2, "V57", "V58"]


@pytest.mark.parametrize(
    ("cells", "given", "written"),
    [
        ([" a", "b ", "?", "NA"], [" a", "b ", "?", None], [" a", "b ", "?", "NA"]),
        (["Yes", "YES", "Yes", ""], ["Yes", "YES", "Yes", None], None),
        (["01", "02", ""], [1, 2, None], ["01", "02", None]),
        (["1.234,5", "2"], [1234.5, 2], ["1.234,5", "2"]),
        (["1", "2"], [1, 2], None),
    ],
)
def test_a_model_gets_text_as_it_was_saved_and_numbers_as_they_are_read(cells, given, written):
    tidied = read(cells)
    assert listed(tidied.given.get("x", tidied.frame["x"])) == given
    assert (listed(tidied.written["x"]) if "x" in tidied.written else None) == written


def test_codes_keep_their_text_however_many_there_are():
    codes = [f"{number:05}" for number in range(9990, 12_000)]
    pd.DataFrame({"zip": codes, "x": np.arange(len(codes)) / 7}).to_csv("t.csv", index=False)
    written = read_table(Path("t.csv"), ReadOptions()).written
    assert {name: cells.tolist() for name, cells in written.items()} == {"zip": codes}


def built(frame, **settings):
    frame.assign(y=np.arange(len(frame)) % 2).to_csv("train.csv", index=False)
    study = build_study({"data": "train.csv", "target": "y", **settings})
    return build_dataset(study, load_inputs(study, Path()))


def test_cells_as_saved_survive_cleaning_joins_derive_and_the_test_table():
    frame = pd.DataFrame({" job": [" a", "b "] * 20, "zip": ["01", "02"] * 20, "tier": ["x", "X"] * 20, "n": range(40)})
    frame[:4].assign(y=[0, 1, 0, 1]).to_csv("test.csv", index=False)
    pd.DataFrame({"zip": ["02", "01", "K1A", "M5V"], "town": ["B ", "A ", "C", "D"]}).to_csv("towns.csv", index=False)
    Path("features.py").write_text("def make(rows):\n    return rows.assign(twice=rows.n * 2)")
    holdout = built(
        pd.concat([frame[:2], frame]),
        test="test.csv",
        clean=["drop_copies", {"unify": "tier"}],
        rounds=[{"name": "towns", "table": "towns.csv", "key": "zip"}],
        derive="features.py:make",
    )[1]
    columns = holdout.table.columns
    assert (columns["job"].given.name, columns["job"].given.tolist()) == (" job", [" a", "b "] * 22)
    assert columns["town"].given.tolist() == ["A ", "B "] * 22
    assert columns["zip"].written.tolist() == ["01", "02"] * 22
    assert columns["tier"].given.tolist() == ["X"] * 44


def test_a_category_in_a_typed_file_keeps_its_codes_above_a_test_table():
    sizes = pd.Categorical(["small", "large"] * 20, ["small", "medium", "large"], ordered=True)
    pd.DataFrame({"size": sizes, "x": np.float32(0.1), "y": [0, 1] * 20}).to_parquet("train.parquet")
    Path("test.csv").write_text("size,x,y\nhuge,1,0\nlarge,1,1\n")
    holdout = built(pd.DataFrame(), data="train.parquet", test="test.csv")[1]
    assert holdout.table.columns["size"].given.cat.codes.tolist()[-4:] == [0, 2, 3, 2]


def test_what_a_rule_or_derive_makes_has_its_type_from_the_training_table():
    frame = pd.DataFrame({"code": ["01", "old", "B", "C"] * 10, "n": range(40)})
    Path("test.csv").write_text("code,n,y\n01,1,0\nold,2,1\n")
    Path("features.py").write_text("def make(rows):\n    return rows.assign(last=rows.code.str[-1])")
    holdout = built(frame, test="test.csv", clean=[{"replace": {"code": {"old": "02"}}}], derive="features.py:make")[1]
    assert holdout.table.columns["code"].values.tolist()[-2:] == ["01", "02"]
    assert holdout.table.columns["last"].values.tolist()[-2:] == ["1", "2"]


def test_a_rule_on_whole_numbers_takes_a_later_number_with_three_decimals():
    Path("test.csv").write_text("n,x,y\n3.125,0.5,0\n-1,1.5,1\n")
    frame = pd.DataFrame({"n": [1, 2, 5, -1] * 10, "x": 0.5})
    holdout = built(frame, test="test.csv", clean=[{"replace": {"n": {"-1": "0"}}}])[1]
    assert holdout.table.columns["n"].values.tolist()[-2:] == [3.125, 0]
