"""Ways in which a report could give a wrong number or a verdict that it has not earned."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit
from sklearn.svm import LinearSVC

from auditkit import InputError
from tests.helpers import found, quick, raised, table

TRAIN, TEST = table(500, text=False), table(400, 1, text=False)
X, TEST_X = TRAIN.drop(columns="y"), TEST.drop(columns="y")


@pytest.mark.parametrize("metric", ["f1", "f1_macro", "precision"])
def test_a_coin_is_blocked_under_a_metric_of_labels(metric):
    rng = np.random.default_rng(0)
    coin = pd.DataFrame({"said": rng.choice(["no", "yes"], 2000), "y": np.where(rng.random(2000) < 0.3, "yes", "no")})
    assert quick(coin, scores="said", scoring=metric).findings[0].code == "baseline.no_skill"


def test_the_constant_guess_is_the_best_one_for_the_metric():
    results = quick(TRAIN, LogisticRegression(), scoring="f1", test=TEST)
    assert results.headline.constant == pytest.approx(metrics.f1_score(TEST.y, np.ones(400)))


def test_a_model_that_ranks_well_but_cannot_win_its_metric_is_told_so():
    results = quick(TRAIN, LogisticRegression(), scoring="recall")
    assert (results.findings[0].kind, results.checks.shap_stability.verdict) == ("metric", "stable")


def test_reversed_scores_are_called_reversed():
    assert quick(pd.DataFrame({"p": -TRAIN.a, "y": TRAIN.y}), scores="p").findings[0].kind == "reversed"


def test_a_fitted_model_that_has_seen_the_test_rows_is_blocked():
    both = pd.concat([TRAIN, TEST])
    forest = RandomForestClassifier(15, random_state=0).fit(both.drop(columns="y"), both.y)
    results = quick(TRAIN, forest, test=TEST)
    assert (results.verdict, results.findings[0].code) == ("blocked", "baseline.too_good")


@pytest.mark.parametrize("one_is_ill", [True, False])
def test_a_fitted_models_numbered_classes_are_matched_to_the_labels(one_is_ill):
    model = LogisticRegression().fit(X, TRAIN.y == one_is_ill)
    model.classes_ = np.arange(2)
    train, test = (rows.assign(y=np.where(rows.y, "ill", "well")) for rows in (TRAIN, TEST))
    results = quick(train[train.columns[::-1]], model, test=test)
    due = metrics.roc_auc_score(TEST.y == one_is_ill, model.predict_proba(TEST_X)[:, 1])
    assert (results.headline.value, "matched_labels" in results.model.adaptations) == (pytest.approx(due), True)


def test_groups_and_weights_that_the_test_rows_lack_are_not_passed_over():
    given = {"groups": np.arange(500) // 4, "sample_weight": 1 + 4 * TRAIN.y.to_numpy()}
    results = quick(TRAIN, LogisticRegression(), test=TEST, scoring="accuracy", **given)
    assert [finding.kind for finding in raised(results, "leakage")] == ["unchecked"]
    assert results.checks.baseline.holdout_gap is None
    assert any("unweighted" in change.text for change in results.data.conversions)


def test_given_scores_are_cut_where_the_user_says_and_nowhere_else():
    frame = pd.DataFrame({"points": 50 + 10 * TRAIN.a, "y": TRAIN.y + 1})
    with pytest.raises(InputError, match="--threshold"):
        quick(frame, scores="points", scoring="accuracy")
    assert "accuracy" not in [row.metric for row in quick(frame, scores="points").checks.baseline.metrics]
    due = pytest.approx(metrics.accuracy_score(TRAIN.y, frame.points >= 55))
    assert quick(frame, scores="points", scoring="accuracy", threshold=55).headline.value == due
    classes = frame.assign(points=1 + (frame.points >= 55))
    assert quick(classes, scores="points", scoring="accuracy").headline.value == due


def test_columns_of_scores_are_matched_to_classes_by_name():
    rows = table(task="multiclass")
    frame = pd.DataFrame({"p_top": rows.a, "p_low": -rows.a, "p_mid": -rows.a.abs(), "y": rows.y})
    due = np.mean([metrics.roc_auc_score(rows.y == name, frame[f"p_{name}"]) for name in ("low", "mid", "top")])
    assert quick(frame, scores=["p_top", "p_low", "p_mid"]).headline.value == pytest.approx(due)


@pytest.mark.parametrize("classes", [("inactive", "lost", "active"), ("Aa", "B", "AA")])
def test_scores_are_matched_to_classes_whose_names_are_alike(classes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"y": rng.choice(classes, 300)})
    chances = {f"p_{name}": 0.4 * (frame.y == name) + 0.5 * rng.random(300) for name in classes}
    due = np.mean([metrics.roc_auc_score(frame.y == name, chances[f"p_{name}"]) for name in classes])
    assert quick(frame.assign(**chances), scores=list(chances), only="errors").headline.value == pytest.approx(due)
    said = frame.y.where(rng.random(300) < 0.8, classes[1])
    found = quick(frame.assign(said=said), scores="said", scoring="accuracy", only="errors")
    assert found.headline.value == pytest.approx(metrics.accuracy_score(frame.y, said))


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
@pytest.mark.parametrize("role", ["time", "groups"])
def test_test_rows_of_one_moment_or_one_group_are_no_surer_than_independent_rows(role, scoring):
    settings = {"scoring": scoring, "champion": LogisticRegression(C=0.9), "only": "champion"}
    plain = quick(TRAIN, LogisticRegression(), test=TEST, **settings)
    train = TRAIN.assign(batch=np.arange(len(TRAIN)) // 25)
    one = quick(train, LogisticRegression(), test=TEST.assign(batch=99), **{role: "batch"}, **settings)
    assert one.headline.margin == pytest.approx(plain.headline.margin)
    assert one.review.champion.gain.margin == pytest.approx(plain.review.champion.gain.margin)


def test_a_scorer_that_gives_a_total_is_taken_per_row():
    total = metrics.make_scorer(lambda truth, said: np.sum(truth != said), greater_is_better=False)
    results = quick(TRAIN, LogisticRegression(), scoring=total, test=TEST)
    assert results.headline.value == pytest.approx(LogisticRegression().fit(X, TRAIN.y).score(TEST_X, TEST.y) - 1)
    assert not found(results, "baseline")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": lambda model, X, y: np.asarray(X)[:, 0].mean()}, "reads X"),
        ({"scoring": "neg_log_loss"}, "needs probabilities"),
        ({"scoring": "neg_brier_score", "pass_marks": {"score": 0.2}}, "negative numbers"),
    ],
)
def test_a_metric_that_cannot_be_computed_rightly_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        quick(TRAIN, LinearSVC(), **settings)


def test_the_headline_counts_the_rows_that_were_scored():
    assert quick(TRAIN, LogisticRegression(), cv=ShuffleSplit(1, test_size=0.3, random_state=0)).headline.rows == 150


def test_scikit_learns_own_types_of_argument_are_taken():
    folds = quick(TRAIN, LogisticRegression(), cv=np.int64(3), random_state=np.random.RandomState(0)).data.split.folds
    assert folds == 3
