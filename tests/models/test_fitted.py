"""A fitted model as it came, its wrappers, and its threshold."""

import numpy as np
import pytest
import sklearn
from lightgbm import LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, IsolationForest, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

import auditkit
from auditkit import compat
from auditkit.models.cloning import without_searches
from auditkit.models.spaces import space_for
from benchmarks.conformance.models import Cautious
from tests.helpers import found, quick, table

TRAIN = table(600, text=False)
TEST = table(600, 1, text=False)
X = TRAIN.drop(columns="y")
TEST_X = TEST.drop(columns="y")


def points(model, **settings):
    results = quick(TRAIN, model, only=["pr_threshold"], **settings)
    return {point.name: point for point in results.checks.pr_threshold.points}


def test_a_fitted_model_without_a_test_table_is_scored_as_an_upper_limit():
    model = LogisticRegression().fit(X, TRAIN.y)
    results = quick(TRAIN, model, only=["baseline"])
    assert results.model.origin == "cloned"
    assert results.model.as_it_came.upper_limit == pytest.approx(roc_auc_score(TRAIN.y, model.predict_proba(X)[:, 1]))
    assert not found(results, "baseline.below_clones")


def test_a_model_fitted_on_columns_in_another_order_is_far_below_its_clones():
    model = LogisticRegression().fit(X.iloc[:, ::-1].to_numpy(), TRAIN.y)
    results = quick(TRAIN, model, only=["baseline"])
    [finding] = found(results, "baseline.below_clones")
    assert finding.severity == "critical"
    assert finding.estimates["own"].high < finding.estimates["clones"].low


def test_a_fitted_model_that_cannot_take_the_table_is_refused():
    with pytest.raises(auditkit.InputError, match="cannot take the table"):
        quick(TRAIN.assign(a=TRAIN.a.mask(TRAIN.index < 9)), LogisticRegression().fit(X, TRAIN.y))


@pytest.mark.parametrize(
    ("model", "positive"),
    [
        (TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=9), 1),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.2), 0),
        (FixedThresholdClassifier(LogisticRegression(), threshold=1.0, response_method="decision_function"), 1),
        (Cautious(), 1),
    ],
)
def test_a_models_own_threshold_is_the_one_in_use(model, positive):
    flagged = model.fit(X, TRAIN.y).predict(TEST_X) == positive
    current = points(model, test=(TEST_X, TEST.y), pos_label=positive)["current"]
    assert sum(current.counts[:2]) == flagged.sum()


def test_an_unfitted_wrapper_has_its_threshold_too_and_a_plain_model_has_none():
    assert points(FixedThresholdClassifier(LogisticRegression(), threshold=0.2))["current"].threshold == 0.2
    assert "current" not in points(LogisticRegression())


@pytest.mark.parametrize("model", [LogisticRegression(), RandomForestClassifier(40, random_state=0)])
def test_a_fitted_models_threshold_is_chosen_on_its_own_scores(model):
    # Weights that its clones do not get move its scores far from theirs.
    model.fit(X, TRAIN.y, sample_weight=np.where(TRAIN.y, 8, 1))
    chosen = points(model, test=(TEST_X, TEST.y), threshold={"top_share": 0.2})["chosen"]
    assert np.mean(model.predict_proba(TEST_X)[:, 1] >= chosen.threshold) == pytest.approx(0.2, abs=0.04)


def test_the_kinds_of_a_models_warnings_and_its_library_are_stored():
    stalled = quick(TRAIN, LogisticRegression(max_iter=1), only=["periods"]).model
    assert stalled.warnings == ("ConvergenceWarning",)
    assert stalled.libraries == {"scikit-learn": sklearn.__version__}
    assert not quick(TRAIN, LogisticRegression(), only=["periods"]).model.warnings


def test_a_trial_drops_searches_and_keeps_every_other_wrapper():
    search = GridSearchCV(CalibratedClassifierCV(LogisticRegression()), {"estimator__C": [1, 2]})
    tried = without_searches(TunedThresholdClassifierCV(make_pipeline(StandardScaler(), search)))
    assert isinstance(tried, TunedThresholdClassifierCV)
    assert isinstance(tried.estimator[-1], CalibratedClassifierCV)


def test_a_target_transform_stays_on_while_the_model_inside_is_tuned():
    frame = table(300, task="regression", text=False).assign(y=lambda rows: np.exp(rows.y / 20))
    model = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
    tuning = {"space": {"alpha": {"choices": [1.0, 1.00001]}}, "method": "grid"}
    search = quick(frame, model, tuning=tuning, only=["tuning_plateau"]).checks.tuning_plateau.searches[0]
    assert search.tuned.value == pytest.approx(search.default.value, abs=1e-4)


def test_a_search_space_follows_the_class_and_not_its_name():
    assert space_for(type("Churn", (LogisticRegression,), {})()).keys() == {"C"}
    assert not space_for(type("SVMish", (Cautious,), {})())
    assert "min_data_in_leaf" in space_for(LGBMRegressor(min_data_in_leaf=5))


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingRegressor(n_estimators=5, init=Ridge()),
        LGBMRegressor(n_estimators=5, linear_tree=True, verbose=-1),
        XGBRegressor(n_estimators=5, multi_strategy="multi_output_tree"),
    ],
    ids=["init", "linear leaves", "vector leaves"],
)
def test_what_an_exact_explainer_refuses_is_still_explained(model):
    results = quick(table(300, task="regression", text=False), model, only=["shap_stability"])
    assert results.checks.shap_stability.drivers[0].name in ("a", "b")


@pytest.mark.skipif(compat.SKLEARN < (1, 6), reason="FrozenEstimator came with 1.6")
def test_a_frozen_transformer_is_refused():
    from sklearn.frozen import FrozenEstimator

    with pytest.raises(auditkit.InputError, match="FrozenEstimator"):
        quick(TRAIN, make_pipeline(FrozenEstimator(StandardScaler().fit(X)), LogisticRegression()))


def test_an_outlier_detector_is_pointed_to_scores():
    with pytest.raises(auditkit.InputError, match="as scores"):
        quick(TRAIN, IsolationForest())
