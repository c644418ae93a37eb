import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

import auditkit
from tests.helpers import table

PART = ("--format", "md", "--effort", "quick", "--n-jobs", 1, "--only", "pr_threshold")
STUDY = """
data: train.csv
test: test.csv
target: y
effort: quick
save_model: true
derive: features.py:make
clean: [{unify: colour}, {absolute: noise}]
"""


def audited(cli, more="", task="binary"):
    table(400, task=task).to_csv("train.csv", index=False)
    table(300, 1, task=task).to_csv("test.csv", index=False)
    Path("features.py").write_text("def make(rows):\n    return rows.assign(product=rows.a * rows.b)")
    Path("study.yml").write_text(STUDY + more)
    assert cli("run", ".", *PART).status == 0
    Path("features.py").unlink()
    return json.loads(Path("audit/results.json").read_text()), pd.read_csv("test.csv")


@pytest.mark.parametrize(
    "more",
    [
        "",
        "model: xgboost:XGBClassifier\ntuning: {trials: 2}",
        "candidates: [{name: a, model: random_forest, params: {n_estimators: 9}, steps: [woe_encode, cap, smote]}]",
    ],
)
def test_predict_gives_the_audits_own_scores_on_raw_rows(cli, more):
    stored, test = audited(cli, more)
    raw = test.drop(columns="y").iloc[:, ::-1]
    raw.assign(colour=raw.colour.str.upper()).to_excel("later.xlsx", index=False)
    scored = pd.read_csv(io.StringIO(cli("predict", "audit", "later.xlsx").out))
    assert roc_auc_score(test.y, scored.score) == pytest.approx(stored["headline"]["value"], abs=1e-12)
    counts = confusion_matrix(test.y, scored.prediction).ravel()[[3, 1, 2, 0]].tolist()
    assert counts == stored["checks"]["pr_threshold"]["points"][0]["counts"]
    raw[5:6].to_csv("one.csv", index=False)
    assert pd.read_csv(io.StringIO(cli("predict", "audit", "one.csv").out)).score[0] == pytest.approx(scored.score[5])


def test_predict_in_regression_and_a_missing_column_is_named(cli):
    stored, test = audited(cli, task="regression")
    assert cli("predict", "audit", "test.csv", "--out", "scores.csv").status == 0
    assert r2_score(test.y, pd.read_csv("scores.csv").prediction) == pytest.approx(stored["headline"]["value"])
    test.drop(columns="b").to_csv("short.csv", index=False)
    ran = cli("predict", "audit", "short.csv")
    assert (ran.status, "no column 'b'" in ran.err) == (2, True)


def test_a_saved_pipeline_gets_the_text_that_it_was_fitted_on(cli):
    rows = table(200).assign(zip=["01", "02", "10", "11"] * 50, colour=lambda rows: " " + rows.colour)
    X = rows[["zip", "colour", "a"]]
    columns = make_column_transformer((OneHotEncoder(), ["zip", "colour"]), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(X, rows.y)
    skops.io.dump(model, "mine.skops")
    rows.to_csv("t.csv", index=False)
    Path("study.yml").write_text("{data: t.csv, test: t.csv, target: y, model: mine.skops, save_model: true}")
    assert cli("run", ".", *PART).status == 0
    X[:2].to_csv("two.csv", index=False)
    scored = pd.read_csv(io.StringIO(cli("predict", "audit", "two.csv").out))
    assert scored.score.tolist() == pytest.approx(model.predict_proba(X[:2])[:, 1], abs=1e-9)


def test_a_model_fitted_on_categories_scores_them_from_a_file_that_has_none(cli):
    rows = table(200)[["a", "colour", "y"]].astype({"colour": pd.CategoricalDtype(["red", "green", "blue"])})
    X = rows.drop(columns="y")
    model = XGBClassifier(n_estimators=5, enable_categorical=True).fit(X, rows.y)
    audit = auditkit.audit(model, X, rows.y, test=(X, rows.y), n_jobs=1, only=["pr_threshold"], save_model=True)
    audit.write("audit", "md")
    blue = X[X.colour == "blue"]
    blue.to_csv("blue.csv", index=False)
    scored = pd.read_csv(io.StringIO(cli("predict", "audit", "blue.csv").out))
    assert scored.score.tolist() == pytest.approx(model.predict_proba(blue)[:, 1], abs=1e-6)


def test_rows_keep_their_numbers_and_the_model_holds_no_identifier_that_derive_reads(cli):
    rows = table(200, text=False).assign(email=[f"person{k}@{'ab'[k % 2]}.org" for k in range(200)])
    rows.to_csv("t.csv", index=False)
    Path("features.py").write_text("def make(rows):\n    return rows.assign(host=rows.email.str[-5:])")
    Path("study.yml").write_text("{data: t.csv, target: y, derive: 'features.py:make', save_model: true}")
    assert cli("run", ".", *PART, "--model", "sklearn.linear_model:LogisticRegression").status == 0
    with zipfile.ZipFile("audit/model.skops") as archive:
        assert not any(b"person1" in archive.read(name) for name in archive.namelist())
    rows.reindex([0, -1, 1]).to_parquet("later.parquet", index=False)
    assert pd.read_csv(io.StringIO(cli("predict", "audit", "later.parquet").out)).row.tolist() == [1, 3]


def test_an_audit_without_a_saved_model_says_how_to_get_one(cli, report):
    ran = cli("predict", report / "audit", report / "table.csv")
    assert (ran.status, "save_model" in ran.err) == (2, True)
