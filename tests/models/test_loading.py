"""Model files, MLflow folders, and files from another version."""

import json
from pathlib import Path

import joblib
import pytest
import sklearn.base
import skops.io
import xgboost
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from auditkit.errors import InputError
from auditkit.models.loading import load_model
from auditkit.models.xgboost_file import as_estimator
from benchmarks.conformance.tables import customers

X, y, _ = customers("numbers", "binary")


def audited(audit_file, model, rows=X):
    rows.assign(y=y)[240:].to_csv("test.csv", index=False)
    return audit_file(rows.assign(y=y)[:240], "--model", model, "--test", "test.csv", "--only", "periods")


@pytest.mark.parametrize("objective", ["binary:logistic", "reg:logistic", "binary:logitraw"])
def test_a_bare_booster_is_scored_by_its_objective_at_its_best_iteration(audit_file, objective):
    train, test = xgboost.DMatrix(X[:240], y[:240]), xgboost.DMatrix(X[240:], y[240:])
    params = {"objective": objective, "eval_metric": "auc", "eta": 0.8, "nthread": 1}
    booster = xgboost.train(params, train, 60, evals=[(test, "test")], early_stopping_rounds=8, verbose_eval=False)
    booster.save_model("model.ubj")
    best = booster.predict(test, iteration_range=(0, booster.best_iteration + 1))
    _, stored = audited(audit_file, "model.ubj")
    assert stored["headline"]["metric"] == "roc_auc"
    assert stored["headline"]["value"] == pytest.approx(roc_auc_score(y[240:], best))
    assert stored["headline"]["value"] != pytest.approx(roc_auc_score(y[240:], booster.predict(test)))


def test_a_file_with_category_codes_and_no_names_takes_the_training_tables_levels(audit_file):
    rows = customers("categories", "binary")[0]
    model = xgboost.XGBClassifier(n_estimators=8, enable_categorical=True, n_jobs=1).fit(rows[:240], y[:240])
    saved = json.loads(model.get_booster().save_raw("json"))
    saved["learner"]["gradient_booster"]["model"].pop("cats", None)
    Path("model.json").write_text(json.dumps({**saved, "version": [2, 1, 4]}))
    _, stored = audited(audit_file, "model.json", rows)
    assert stored["headline"]["value"] == pytest.approx(roc_auc_score(y[240:], model.predict_proba(rows[240:])[:, 1]))


@pytest.mark.parametrize(("rate", "side_by_side"), [(0.05, 1), (0.4, 3)])
def test_the_clones_of_a_booster_take_their_settings_from_its_trees(rate, side_by_side):
    params = {"objective": "binary:logistic", "eta": rate, "max_depth": 3, "num_parallel_tree": side_by_side}
    booster = xgboost.train({**params, "nthread": 1}, xgboost.DMatrix(X, y), 7)
    settings = as_estimator(booster, two_classes=True).get_params()
    assert (settings["learning_rate"], settings["max_depth"], settings["n_estimators"]) == (rate, 3, 7)
    assert (settings["num_parallel_tree"] or 1) == side_by_side


def mlflow_folder(folder, file):
    folder.mkdir()
    flavours = {"python_function": {"loader_module": "mlflow.sklearn"}, "sklearn": {"pickled_model": file}}
    (folder / "MLmodel").write_text(json.dumps({"flavors": flavours}))
    return folder / file


def test_an_mlflow_folder_is_scored_without_mlflow(audit_file, tmp_path):
    model = LogisticRegression().fit(X[:240], y[:240])
    skops.io.dump(model, mlflow_folder(tmp_path / "run", "model.skops"))
    _, stored = audited(audit_file, "run")
    assert stored["headline"]["value"] == pytest.approx(roc_auc_score(y[240:], model.predict_proba(X[240:])[:, 1]))


def test_a_pickle_in_an_mlflow_folder_must_be_allowed(tmp_path):
    joblib.dump(LogisticRegression(C=3), mlflow_folder(tmp_path / "run", "model.pkl"))
    with pytest.raises(InputError, match="--allow-pickle"):
        load_model("run", tmp_path, False)
    assert load_model("run", tmp_path, True).C == 3


def test_an_mlflow_folder_cannot_name_a_file_outside_it(tmp_path):
    skops.io.dump(LogisticRegression(), mlflow_folder(tmp_path / "run", "../other.skops"))
    with pytest.raises(InputError, match="not in that folder"):
        load_model("run", tmp_path, True)


@pytest.mark.parametrize(("file", "dump"), [("model.joblib", joblib.dump), ("model.skops", skops.io.dump)])
def test_a_file_from_another_scikit_learn_names_that_version(tmp_path, monkeypatch, file, dump):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", "1.3.2")
        dump(LogisticRegression().fit(X, y), tmp_path / file)
    with pytest.raises(InputError, match=r"scikit-learn 1\.3\.2.*Install auditkit"):
        load_model(file, tmp_path, True)


@pytest.mark.parametrize("suffix", ["json", "ubj"])
def test_a_file_from_a_newer_xgboost_names_that_version(tmp_path, monkeypatch, suffix):
    xgboost.XGBClassifier(n_estimators=1, n_jobs=1).fit(X, y).save_model(tmp_path / f"model.{suffix}")
    saved_by = xgboost.__version__
    monkeypatch.setattr(xgboost, "__version__", "2.0.0")
    with pytest.raises(InputError, match=f"xgboost {saved_by}.*Install auditkit"):
        load_model(f"model.{suffix}", tmp_path, False)
