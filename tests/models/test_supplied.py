import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    PredefinedSplit,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import auditkit
from tests.helpers import CHECKS, done, found, leaky, loadable, need, quick, raised, table

LIGHTGBM = loadable("lightgbm")


def by_name(*numbers):
    prepare = make_column_transformer((StandardScaler(), [*"abcdef", *numbers]), (OneHotEncoder(), ["colour"]))
    return make_pipeline(prepare, LogisticRegression())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "exact"),
    [
        (XGBClassifier(n_estimators=20, max_depth=2), True),
        (LIGHTGBM and LIGHTGBM.LGBMClassifier(n_estimators=20, num_leaves=4, verbose=-1), True),
        (by_name(), True),
        (make_sampling_pipeline(SMOTE(), LogisticRegression()), True),
        (make_pipeline(StandardScaler(), SVC()), False),
        (make_pipeline(PCA(7), LogisticRegression()), False),
        (GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2), True),
    ],
    ids=["xgboost", "lightgbm", "by name", "imblearn", "svm", "pca", "grid search"],
)
def test_any_estimator_gets_all_seven_checks_and_is_left_as_it_was(estimator, exact):
    frame = table(400).assign(y=lambda rows: rows.y.map({0: "stays", 1: "leaves"}))
    need(estimator is not None, "OpenMP, which LightGBM needs,")
    before = pickle.dumps((estimator, frame))
    results = quick(frame, estimator, only=CHECKS, cv=3, tuning={"trials": 2})
    assert pickle.dumps((estimator, frame)) == before
    assert done(results) == CHECKS
    assert results.data.positive == "leaves"
    assert 0.7 < results.headline.value < 0.88
    ranking = results.checks.shap_stability
    assert ranking.exact == exact
    assert {driver.name for driver in ranking.drivers} == set(results.data.features) >= set("abcdef")
    assert {driver.name: driver.direction for driver in ranking.drivers}["a"] == "up"


def test_a_leak_is_ablated_in_a_pipeline_that_picks_columns_by_name():
    frame = leaky()
    [finding] = raised(quick(frame, by_name("late"), only=["leakage_ablation"]), "leakage")
    honest = quick(frame.drop(columns="late"), by_name(), only=["periods"]).headline.value
    assert (finding.columns, finding.facts["by"]) == (("late",), "audited")
    assert finding.estimates["without"].value == pytest.approx(honest, abs=0.002)


@pytest.mark.parametrize(
    ("cv", "scoring"),
    [
        (StratifiedKFold(4, shuffle=True, random_state=1), "roc_auc"),
        (RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), "neg_log_loss"),
        (PredefinedSplit(np.arange(120) % 3), make_scorer(fbeta_score, beta=2)),
        (LeaveOneOut(), "accuracy"),
    ],
)
def test_the_headline_on_the_users_folds_is_scikit_learns(cv, scoring):
    frame = table(120, text=False)
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    audit = auditkit.audit(GaussianNB(), X, y, cv=cv, scoring=scoring, n_jobs=1, only=["tuning_plateau"])
    assert audit.headline.value == pytest.approx(cross_val_score(GaussianNB(), X, y, cv=cv, scoring=scoring).mean())
    assert "tuning.space" in audit.results.checks.tuning_plateau.reason


def test_leave_one_out_refuses_a_ranking_metric():
    with pytest.raises(auditkit.InputError, match="accuracy"):
        quick(table(100), cv=LeaveOneOut())


def test_a_fitted_model_is_scored_as_it_is_on_a_test_table_and_never_on_its_own_rows():
    train, test = table(400, text=False), table(400, 1, text=False)
    forest = RandomForestClassifier(15, random_state=0).fit(train.drop(columns="y"), train.y)
    given = quick(train, forest, test=(test.drop(columns="y"), test.y), only=["periods"])
    assert given.model.origin == "fitted"
    assert given.headline.value == pytest.approx(roc_auc_score(test.y, forest.predict_proba(test.iloc[:, :-1])[:, 1]))
    alone = quick(train, forest, only=["periods"])
    assert (alone.model.origin, alone.headline.high < 0.9) == ("cloned", True)


class Brittle(ClassifierMixin, BaseEstimator):
    def __init__(self, depth=1):
        self.depth = depth

    def fit(self, X, y):
        if self.depth != 1:
            raise RuntimeError("depth is not supported in /home/someone/models")
        self.inner_, self.classes_ = GaussianNB().fit(X, y), np.unique(y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.slow
def test_when_every_trial_fails_the_cause_is_logged_and_the_other_checks_report(caplog):
    space = {"space": {"depth": {"low": 2, "high": 9, "integer": True}}}
    results = auditkit.audit(Brittle(), table(text=False), "y", tuning=space, effort="quick", only=CHECKS).results
    assert results.verdict == "incomplete"
    assert "depth is not supported" in caplog.text
    assert "someone" not in results.model_dump_json()
    assert len(done(results)) == 6


def test_a_model_that_cannot_be_fitted_is_refused_with_its_own_error():
    with pytest.raises(auditkit.InputError, match="'C' parameter"):
        quick(table(), LogisticRegression(C=-1))


def test_a_weak_model_is_told_what_beats_it_and_what_tuning_would_gain():
    results = quick(table(1000), DecisionTreeClassifier(), only=["baseline", "tuning_plateau"])
    assert found(results, "baseline.beaten")[0].estimates["gain"].low > 0.03
    assert found(results, "tuning.gain")


@pytest.mark.parametrize("file", ["model.skops", "model.json", "model.ubj", "model.joblib"])
def test_a_model_file_is_scored_as_saved(audit_file, file):
    train, test = table(300, text=False), table(300, 1, text=False)
    model = XGBClassifier(n_estimators=8, max_depth=2).fit(train[[*"abc"]], train.y)
    {"skops": skops.io.dump, "joblib": joblib.dump}.get(file.partition(".")[2], XGBClassifier.save_model)(model, file)
    test.to_csv("test.csv", index=False)
    flags = ["--model", file, "--test", "test.csv", "--only", "periods"]
    if file.endswith("joblib"):
        refused, _ = audit_file(train, *flags)
        assert (refused.status, "--allow-pickle" in refused.err) == (2, True)
        flags.append("--allow-pickle")
    ran, stored = audit_file(train, *flags)
    assert (ran.status, stored["data"]["features"]) == (0, [*"abc"])
    assert stored["headline"]["value"] == pytest.approx(
        roc_auc_score(test.y, model.predict_proba(test[[*"abc"]])[:, 1])
    )


def test_a_factory_is_found_beside_the_user_and_its_changes_are_not_hidden_by_the_cache(audit_file, tmp_path):
    code = "from sklearn.linear_model import LogisticRegression as L\nclass M(L):\n    def predict_proba(s, X):\n"
    scores = []
    for columns in ("[:, :]", "[:, ::-1]"):
        (tmp_path / "mine.py").write_text(f"{code}        return super().predict_proba(X){columns}\nmake = lambda: M()")
        scores.append(audit_file(table(300), "--model", "mine:make", "--only", "periods")[1]["headline"]["value"])
    assert scores[0] == pytest.approx(1 - scores[1]) and scores[0] > 0.7


def test_scores_alone_are_judged_on_all_rows_and_the_rest_is_skipped_with_a_reason(audit_file):
    frame = pd.DataFrame({"vendor": (rows := table(600)).a * 100 + 600, "y": rows.y})
    ran, stored = audit_file(frame, "--scores", "vendor", formats="html")
    assert stored["headline"]["value"] == pytest.approx(roc_auc_score(frame.y, frame.vendor))
    skipped = {name for name, check in stored["checks"].items() if check["status"] == "skipped" and check["reason"]}
    assert skipped == {"leakage_ablation", "feature_rounds", "tuning_plateau", "shap_stability"}
    assert ran.status == 0
