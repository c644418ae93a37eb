"""The errors check: its figures against other implementations, and its findings."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression

from tests.checks.planted import with_true_scores
from tests.helpers import found, quick, raised, table


def errors_of(frame, estimator=None, **settings):
    results = quick(frame, estimator, only="errors", **settings)
    return results.review.errors, results


def with_class_scores(shares, rows=1500):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), rows, p=shares)
    scores = softmax(2.5 * np.eye(len(shares))[y] + rng.standard_normal((rows, len(shares))), axis=1)
    names = np.array(list("abcde"))[: len(shares)]
    return pd.DataFrame(scores, columns=[f"p_{name}" for name in names]).assign(y=names[y])


def test_gini_ks_and_deciles_match_scikit_learn_scipy_and_pandas():
    frame = with_true_scores(2000)
    errors = errors_of(frame, scores="p")[0].binary
    assert errors.gini.value == pytest.approx(2 * metrics.roc_auc_score(frame.y, frame.p) - 1)
    assert errors.ks.value == pytest.approx(stats.ks_2samp(frame.p[frame.y == 1], frame.p[frame.y == 0]).statistic)
    tenths = frame.y.groupby(pd.qcut(-frame.p, 10, labels=False))
    assert [decile.lift for decile in errors.deciles] == pytest.approx(list(tenths.mean() / frame.y.mean()))
    assert [decile.gain.value for decile in errors.deciles] == pytest.approx(
        list(tenths.sum().cumsum() / frame.y.sum())
    )


def test_weights_count_as_repeated_rows_and_ties_stay_together():
    frame = with_true_scores(1000)
    frame = frame.assign(p=(frame.p * 3).round() / 3, w=1 + (frame.a > 0) * 2)
    errors = errors_of(frame, scores="p", sample_weight="w")[0].binary
    repeated = frame.loc[frame.index.repeat(frame.w)]
    positives, negatives = (repeated.p[repeated.y == side] for side in (1, 0))
    assert errors.ks.value == pytest.approx(stats.ks_2samp(positives, negatives).statistic)
    assert [decile.rate.value for decile in errors.deciles] == pytest.approx(list(repeated.groupby("p").y.mean())[::-1])


def test_gini_agrees_with_a_cross_validated_headline():
    errors, results = errors_of(table(text=False), LogisticRegression())
    assert errors.binary.gini.low == pytest.approx(2 * results.headline.low - 1)


@pytest.mark.parametrize(("line", "missed"), [(0.5, "1"), (0.1, None), (1e-9, "0")])
def test_a_line_that_no_score_crosses_misses_a_class(line, missed):
    frame = with_true_scores(500)
    _, results = errors_of(frame.assign(p=frame.p * 0.4), scores="p", threshold=line)
    assert [finding.facts["name"] for finding in raised(results, "errors.class_missed")] == ([missed] if missed else [])


def test_the_confusion_matrix_and_each_class_match_scikit_learn():
    frame = with_class_scores([0.2, 0.5, 0.3])
    errors, results = errors_of(frame, scores=list(frame.columns[:-1]))
    errors = errors.multiclass
    predicted = frame.iloc[:, :-1].idxmax(axis=1).str[-1]
    names = [entry.name for entry in errors.classes]
    precision, recall, _, _ = metrics.precision_recall_fscore_support(frame.y, predicted, labels=names)
    assert names == ["b", "c", "a"]
    assert np.array_equal(errors.confusion, metrics.confusion_matrix(frame.y, predicted, labels=names))
    assert [entry.precision.value for entry in errors.classes] == pytest.approx(precision)
    assert [entry.recall.value for entry in errors.classes] == pytest.approx(recall)
    assert errors.right.value == pytest.approx(metrics.accuracy_score(frame.y, predicted))
    assert not found(results, "errors")


def test_a_class_that_is_never_predicted_is_named_unless_it_is_rare():
    frame = with_class_scores([0.5, 0.39, 0.1, 0.01]).assign(p_c=0.0, p_d=0.0)
    errors, results = errors_of(frame, scores=list(frame.columns[:-1]))
    [finding] = raised(results, "errors.class_missed")
    assert finding.facts["name"] == "c"
    assert [entry.name for entry in errors.multiclass.classes] == ["a", "b", "c", None]
    assert errors.multiclass.never_predicted == 2


def test_regression_errors_match_scikit_learn_and_the_normal_law():
    frame = with_true_scores(6000, task="regression")
    frame[["y", "p"]] += 100
    errors, results = errors_of(frame, scores="p")
    errors = errors.regression
    assert errors.typical.value == pytest.approx(metrics.mean_absolute_error(frame.y, frame.p))
    assert errors.typical_share.value == pytest.approx(errors.typical.value / frame.y.mean())
    assert errors.guess_typical == pytest.approx((frame.y - frame.y.median()).abs().mean())
    assert errors.root_mean_square == pytest.approx(metrics.root_mean_squared_error(frame.y, frame.p))
    tenths = (frame.p - frame.y).groupby(pd.qcut(frame.p, 10, labels=False)).mean()
    assert [band.bias.value for band in errors.bands] == pytest.approx(list(tenths), abs=0.05)
    # The noise is normal, with a standard deviation of 15.
    assert errors.worst[0].size == pytest.approx(15 * stats.norm.ppf(0.95), rel=0.04)
    assert errors.conformal.half_width == pytest.approx(15 * stats.norm.ppf(0.95), rel=0.04)
    assert errors.conformal.coverage.value == pytest.approx(0.9, abs=0.02)
    assert not found(results, "errors")


def test_no_percentage_is_given_of_a_target_that_crosses_zero():
    frame = with_true_scores(300, task="regression")
    frame[["y", "p"]] -= 50
    assert errors_of(frame, scores="p")[0].regression.typical_share is None


def test_the_average_error_is_the_headline_where_that_is_its_metric():
    frame = table(203, task="regression", text=False)
    errors, results = errors_of(frame, LinearRegression(), scoring="neg_mean_absolute_error")
    assert errors.regression.typical.value == -results.headline.value


@pytest.mark.parametrize(
    ("rows", "bend", "kinds"),
    [
        (1000, lambda p: p + 6, ["overall"]),
        (1000, lambda p: 50 + (p - 50) / 2, ["band"]),
        (20_000, lambda p: p + 1.5, []),
    ],
    ids=["shifted", "shrunk", "certain but small"],
)
def test_bias_is_raised_by_its_size(rows, bend, kinds):
    frame = with_true_scores(rows, task="regression")
    _, results = errors_of(frame.assign(p=bend(frame.p)), scores="p")
    assert [finding.kind for finding in raised(results, "errors.biased")] == kinds


def test_rows_too_few_to_show_a_bias_earn_no_pass():
    verdicts = [
        errors_of(with_true_scores(rows, task="regression"), scores="p")[0].regression.verdict for rows in (50, 500)
    ]
    assert verdicts == ["too_few", "quiet"]


def test_a_small_class_that_is_never_predicted_is_only_a_note():
    frame = with_class_scores([0.6, 0.365, 0.035]).assign(p_c=0.0)
    _, results = errors_of(frame, scores=list(frame.columns[:-1]))
    assert [finding.severity for finding in found(results, "errors.class_missed")] == ["note"]
