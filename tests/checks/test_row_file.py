"""The file of each row's prediction."""

import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

import auditkit
from auditkit.errors import InputError
from tests.checks.planted import reversed_in_a_segment, with_true_scores
from tests.helpers import quick, table


def test_predictions_are_those_of_cross_val_predict(tmp_path):
    frame = table(300, task="regression", text=False)
    folds = KFold(4, shuffle=True, random_state=1)
    quick(frame, LinearRegression(), cv=folds, only="errors", rows=tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    expected = cross_val_predict(LinearRegression(), frame.drop(columns="y"), frame.y, cv=folds)
    assert rows.row.tolist() == list(range(1, 301))
    assert rows.prediction.to_numpy() == pytest.approx(expected)
    assert rows.error.to_numpy() == pytest.approx(expected - frame.y)


@pytest.mark.parametrize("held_out", ["share", "table"])
def test_held_out_rows_lead_back_to_their_own_table(tmp_path, held_out):
    tables = {"data": table(1500, task="multiclass", text=False), "test": table(200, 1, "multiclass", text=False)}
    settings = {"test": tables["test"]} if held_out == "table" else {"split": {"holdout": 0.3}}
    results = quick(tables["data"], LogisticRegression(), only="errors", rows=tmp_path / "rows.csv", **settings)
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows.actual.tolist() == [tables[name].y[row - 1] for name, row in zip(rows.table, rows.row, strict=True)]
    final = rows[rows.scored_by == "final model"]
    assert len(final) == results.headline.rows
    assert 1 - final.error.mean() == pytest.approx(results.review.errors.multiclass.right.value)
    assert not rows.duplicated(["table", "row"]).any()


def test_numbers_count_the_lines_that_were_left_out(tmp_path):
    frame = with_true_scores(300).assign(customer_id=[f"C{number:04}" for number in range(300)])
    frame.loc[[3, 50], "y"] = np.nan
    lines = frame.to_csv(index=False).splitlines()
    lines[20:20] = ["", lines[0], lines[5]]
    (tmp_path / "table.csv").write_text("\n".join(lines))
    (tmp_path / "study.yml").write_text("data: table.csv\ntarget: y\nscores: p\nclean: [drop_copies]\nonly: errors")
    auditkit.run(tmp_path, n_jobs=1, cache=False, rows=tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert len(rows) == 298
    assert all(lines[row].endswith(name) for row, name in zip(rows.row, rows.customer_id, strict=True))


def test_each_row_is_given_its_segment(tmp_path):
    frame, inside = reversed_in_a_segment()
    quick(frame, scores="p", only="segments", rows=tmp_path / "rows.csv")
    named = pd.read_csv(tmp_path / "rows.csv").segment.fillna("").str.startswith("1 (weak): ")
    assert np.mean(named == inside) > 0.97


def test_no_cell_is_a_formula(tmp_path):
    frame = with_true_scores(200)
    frame["y"] = frame.y.map({0: "-none", 1: "=SUM(A1)"})
    frame["@id"] = [f" =1+{number}" for number in range(200)]
    quick(frame, scores="p", pos_label="=SUM(A1)", only="errors", rows=tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(newline="") as file:
        cells = {cell for line in csv.reader(file) for cell in line}
    assert {"'=SUM(A1)", "'-none", "'@id"} <= cells
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


class Unfittable(LogisticRegression):
    def fit(self, X, y):
        pytest.fail("a fit was made")


@pytest.mark.parametrize(("name", "cause"), [("mine.csv", "not written by auditkit.*--rows"), ("results.json", ".csv")])
def test_a_file_that_is_not_ours_to_write_is_refused_before_any_fit(tmp_path, name, cause):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=cause):
        quick(table(text=False), Unfittable(), rows=tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_asking_for_rows_changes_no_result_and_may_be_repeated(tmp_path):
    frame = with_true_scores(300)
    quick(frame[:200], scores="p", only="errors", rows=tmp_path / "rows.csv")
    with_rows = quick(frame, scores="p", only="errors", rows=tmp_path / "rows.csv")
    assert with_rows == quick(frame, scores="p", only="errors")
    assert len(pd.read_csv(tmp_path / "rows.csv")) == 300


def test_the_command_line_writes_rows_but_never_over_its_table(cli):
    with_true_scores(200).to_csv("table.csv", index=False)
    command = ["run", "table.csv", "--target", "y", "--scores", "p", "--only", "errors", "--format", "md", "--rows"]
    refused = cli(*command, "table.csv")
    assert refused.status == 2
    assert "is an input" in refused.err
    assert cli(*command, "rows.csv").status == 0
    assert len(pd.read_csv("rows.csv")) == 200
