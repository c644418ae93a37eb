"""The model gets what its owner gives it."""

import joblib
import numpy as np
import pandas as pd
import polars
import pytest
from catboost import CatBoostClassifier
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score, log_loss, make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupShuffleSplit, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import auditkit
from auditkit.data.container import unpack
from benchmarks.conformance.tables import FOLDS, customers
from tests.helpers import table


def audit(model, X, y, **settings):
    return auditkit.audit(model, X, y, **{"only": ["periods"], "n_jobs": 1, "cache": False, **settings}).results


def auc(model, X, y):
    return pytest.approx(roc_auc_score(y, model.predict_proba(X)[:, 1]), abs=1e-6)


def test_a_sparse_matrix_keeps_its_class_its_type_and_its_stored_zeros():
    matrix = sparse.csc_array((np.array([0, 3, 0], dtype=np.int32), ([0, 1, 2], [0, 0, 1])), shape=(3, 2))
    frame, container = unpack(matrix)
    again = container.pack(frame)
    assert (type(again), again.dtype, again.data.tolist()) == (sparse.csc_array, np.int32, [0, 3, 0])


def test_a_polars_frame_keeps_its_types_and_its_nulls():
    grade = polars.Series(["low", None], dtype=polars.Enum(["low", "high"]))
    rows = polars.DataFrame({"count": [1, None], "grade": grade, "flag": [None, True], "name": [" a", "b"]})
    frame, container = unpack(rows)
    assert container.pack(frame).schema == rows.schema and container.pack(frame).equals(rows)


def test_a_column_of_documents_goes_to_a_vectoriser():
    X, y, _ = customers("notes", "binary")
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    expected = cross_val_score(model, X.notes, y, cv=FOLDS, scoring="roc_auc").mean()
    assert audit(model, X.notes, y, cv=FOLDS).headline.value == pytest.approx(expected)


def test_labels_in_another_order_are_aligned_by_index_or_refused():
    X, y, _ = customers("numbers", "binary")
    expected = audit(LogisticRegression(), X, y, cv=FOLDS).headline.value
    keys = pd.Index(X.index * 7 + 100)
    shuffled = y.set_axis(keys).sample(frac=1, random_state=0)
    assert audit(LogisticRegression(), X.set_axis(keys), shuffled, cv=FOLDS).headline.value == expected
    with pytest.raises(auditkit.InputError, match=r"index.*\.loc"):
        audit(LogisticRegression(), X.sort_values("tenure"), y)


def weighted_by_hand(model, X, y, weights, fit):
    scores = [
        fit(clone(model), X.iloc[train], y[train], weights[train]).score(X.iloc[test], y[test], weights[test])
        for train, test in FOLDS.split(X)
    ]
    return np.mean(scores)


def test_weights_reach_the_fit_and_the_score_at_their_own_scale():
    X, y, weights = customers("numbers", "regression")
    model = Ridge(alpha=2000)
    own, rescaled = (weighted_by_hand(model, X, y, w, Ridge.fit) for w in (weights, weights / weights.mean()))
    assert own > rescaled + 0.1
    assert audit(model, X, y, cv=FOLDS, sample_weight=weights).headline.value == pytest.approx(own)


def test_weights_are_routed_to_a_pipeline_inside_a_committee():
    X, y, weights = customers("numbers", "regression")
    model = VotingRegressor([("only", make_pipeline(StandardScaler(), LinearRegression()))])
    expected = weighted_by_hand(LinearRegression(), X, y, weights, LinearRegression.fit)
    results = audit(model, X, y, cv=FOLDS, sample_weight=weights)
    assert (results.headline.value, results.model.adaptations) == (pytest.approx(expected), ())


def test_a_model_that_takes_no_weights_says_so():
    X, y, weights = customers("numbers", "regression")
    assert audit(KNeighborsRegressor(), X, y, sample_weight=weights).model.adaptations == ("unweighted",)


def test_a_column_that_the_model_drops_unread_is_not_used_and_not_blamed():
    frame = table(300, text=False)
    X = frame.drop(columns="y").assign(answer=frame.y + frame.noise / 9)
    model = make_pipeline(make_column_transformer((StandardScaler(), [0, 1])), LogisticRegression())
    results = audit(model, X, frame.y, only=["leakage_ablation"], effort="quick")
    assert results.data.features == ("a", "b")
    assert {column.name: column.role for column in results.data.columns}["answer"] == "unused"
    assert not [finding for finding in results.findings if "answer" in finding.columns]


def test_a_factory_gets_the_free_text_that_it_asks_for(audit_file, tmp_path):
    X, y, _ = customers("notes", "binary")
    factory = "from benchmarks.conformance.models import MODELS\nmake = MODELS['words'].make"
    (tmp_path / "mine.py").write_text(factory)
    _, stored = audit_file(X.assign(y=y), "--model", "mine:make", "--only", "periods")
    assert "notes" in stored["data"]["features"]


@pytest.mark.parametrize("as_text", [True, False])
@pytest.mark.parametrize("library", ["scikit-learn", "CatBoost"])
def test_codes_in_a_csv_get_the_type_that_the_model_was_fitted_on(audit_file, library, as_text):
    X, y, _ = customers("mixed", "binary")
    written = X[["tenure", "branch"]]
    own = written if as_text else written.astype({"branch": int})
    model = CatBoostClassifier(20, cat_features=["branch"], verbose=0, allow_writing_files=False, thread_count=1)
    if library == "scikit-learn":
        encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["branch"]), remainder="passthrough")
        model = make_pipeline(encode, LogisticRegression())
    joblib.dump(model.fit(own[:240], y[:240]), "model.joblib")
    written.assign(y=y)[240:].to_csv("test.csv", index=False)
    flags = ["--model", "model.joblib", "--allow-pickle", "--test", "test.csv", "--only", "periods"]
    _, stored = audit_file(written.assign(y=y)[:240], *flags)
    assert stored["headline"]["value"] == auc(model, own[240:], y[240:])


def test_a_model_is_not_encoded_twice_to_hide_its_own_error():
    frame = table(200).assign(colour=lambda rows: rows.colour.mask(rows.index == 5, "once"))
    with pytest.raises(auditkit.InputError, match="unknown categories"):
        audit(make_pipeline(OneHotEncoder(), LogisticRegression()), frame[["colour"]], frame.y)


def test_an_unfitted_model_stops_early_on_rows_that_went_through_its_pipeline():
    X, y, _ = customers("numbers", "binary")
    turned = FunctionTransformer(np.negative)
    results = audit(make_pipeline(turned, XGBClassifier(early_stopping_rounds=5, max_depth=2)), X, y)
    bare = audit(XGBClassifier(early_stopping_rounds=5, max_depth=2), -X, y)
    assert results.model.adaptations == ("stopping_rows",)
    assert results.headline.value == pytest.approx(bare.headline.value)


def test_the_scorer_names_the_positive_class():
    X, y, _ = customers("numbers", "named")
    scorer = make_scorer(f1_score, pos_label="stayed")
    assert audit(LogisticRegression(), X, y, scoring=scorer).data.positive == "stayed"
    with pytest.raises(auditkit.InputError, match="same class"):
        audit(LogisticRegression(), X, y, scoring=scorer, pos_label="left")


def test_f1_by_name_is_that_of_the_label_1_as_in_scikit_learn():
    X, y, _ = customers("numbers", "binary")
    expected = cross_val_score(LogisticRegression(), X, y + 1, cv=FOLDS, scoring="f1").mean()
    assert audit(LogisticRegression(), X, y + 1, cv=FOLDS, scoring="f1").headline.value == pytest.approx(expected)


@pytest.mark.parametrize(("scoring", "left_out"), [("neg_log_loss", 0), ("roc_auc", 1)])
def test_a_fold_with_one_class_is_counted(scoring, left_out):
    X, y, _ = customers("numbers", "binary")
    folds = PredefinedSplit(np.where((y == 0) & (X.index < 40), 3, X.index % 3))
    expected = []
    for train, test in list(folds.split())[: 4 - left_out]:
        chances = LogisticRegression().fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 1]
        expected.append(roc_auc_score(y[test], chances) if left_out else -log_loss(y[test], chances, labels=[0, 1]))
    results = audit(LogisticRegression(), X, y, cv=folds, scoring=scoring, only=["baseline"], effort="quick")
    assert results.headline.value == pytest.approx(np.mean(expected))
    assert (results.data.split.one_class_folds, results.data.split.folds_left_out) == (1, left_out)
    assert results.checks.baseline.status == "done"


def test_scores_where_higher_is_safer_are_turned_round_with_their_threshold(audit_file):
    rows = table(600)
    frame = pd.DataFrame({"bureau": (600 - 100 * rows.a).round(), "y": rows.y})
    flags = ["--scores", "bureau", "--higher-is-safer", "--threshold", 550, "--only", "pr_threshold"]
    _, stored = audit_file(frame, *flags)
    assert stored["headline"]["value"] == pytest.approx(roc_auc_score(frame.y, -frame.bureau))
    current = next(point for point in stored["checks"]["pr_threshold"]["points"] if point["name"] == "current")
    assert sum(current["counts"][:2]) == (frame.bureau <= 550).sum()
    assert "--higher-is-safer" in stored["provenance"]["command"]


def test_early_stopping_passes_through_a_search_and_is_refused_where_it_cannot():
    X, y, _ = customers("numbers", "binary")
    stopping = XGBClassifier(early_stopping_rounds=2, n_jobs=1)
    search = GridSearchCV(stopping, {"max_depth": [1, 2]}, cv=2)
    assert audit(search, X, y, cv=2).model.adaptations == ("stopping_rows",)
    search.fit(X, y, eval_set=[(X[:50], 1 - y[:50])], verbose=False)
    assert audit(search, X, y, cv=2).model.adaptations == ("fixed_rounds",)
    with pytest.raises(auditkit.InputError, match="number of rounds"):
        audit(CalibratedClassifierCV(stopping), X, y)


def test_a_model_that_looks_rows_up_by_their_index_is_refused():
    X, y, _ = customers("numbers", "binary")
    look_up = FunctionTransformer(lambda rows: rows.assign(tenure=X.tenure[rows.index]))
    with pytest.raises(auditkit.InputError, match="reset_index"):
        audit(make_pipeline(look_up, LogisticRegression()), X, y)


def test_groups_that_are_text_make_the_owners_folds():
    X, y, _ = customers("numbers", "binary")
    settings = {"cv": GroupShuffleSplit(3, random_state=0), "groups": (X.index // 6).astype(str), "scoring": "roc_auc"}
    expected = cross_val_score(LogisticRegression(), X, y, **settings).mean()
    assert audit(LogisticRegression(), X, y, **settings).headline.value == pytest.approx(expected)


def month_from_text(rows):
    return rows.assign(joined=rows.joined.str[5:7].astype(int))


def test_a_model_that_parses_dates_itself_gets_the_files_text(audit_file):
    X, y, _ = customers("numbers", "binary")
    X = X.assign(joined=pd.date_range("2020-01-01", periods=len(X)).astype(str))
    model = make_pipeline(FunctionTransformer(month_from_text), LogisticRegression()).fit(X, y)
    joblib.dump(model, "model.joblib")
    _, stored = audit_file(X.assign(y=y), "--model", "model.joblib", "--allow-pickle", "--only", "periods")
    assert stored["model"]["as_it_came"]["upper_limit"] == auc(model, X, y)
