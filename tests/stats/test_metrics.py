import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from auditkit.data.scoring import choose_metric, named_metric
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.stats.auc import auc_and_influence, hanley_mcneil
from auditkit.stats.intervals import interval, ratio, spread_limits, standard_error
from auditkit.stats.metrics import AUC, R_SQUARED, Scored
from auditkit.stats.scores import Design, Score, compare, optimism_of_best
from auditkit.stats.thresholds import sweep

BINARY = Task("binary", ("stay", "leave"), ("stay", "leave"))


def scored(y, score, weights=None, units=None, task=BINARY):
    weights = np.ones(len(y)) if weights is None else weights
    return Scored(y, weights, np.arange(len(y)) if units is None else units, score, task.decide(score), True)


def sample(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.3).astype(int)
    return y, stats.norm.cdf(y + rng.standard_normal(rows) - 0.8).round(2), rng.uniform(0.2, 3, rows)


def delong_covariance(y, scores):
    """Straight from the paper's definition, over all pairs."""
    wins = [(s[y == 1, None] > s[y == 0]) + 0.5 * (s[y == 1, None] == s[y == 0]) for s in scores]
    by_positive, by_negative = (np.array([pairs.mean(axis=axis) for pairs in wins]) for axis in (1, 0))
    return np.cov(by_positive) / y.sum() + np.cov(by_negative) / (1 - y).sum()


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("roc_auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
        ("neg_brier_score", lambda y, s, **w: -metrics.brier_score_loss(y, s, **w)),
        ("f1", lambda y, s, **w: metrics.f1_score(y, s > 0.5, **w)),
        ("f1_weighted", lambda y, s, **w: metrics.f1_score(y, s > 0.5, average="weighted", **w)),
    ],
)
def test_weighted_metrics_with_ties_match_scikit_learn(name, reference):
    y, score, weights = sample()
    expected = reference(y, score, sample_weight=weights)
    assert named_metric(name, BINARY).value(scored(y, score, weights)) == pytest.approx(expected)


def test_multiclass_auc_and_r2_match_scikit_learn():
    rng = np.random.default_rng(0)
    y, score, weights = rng.integers(3, size=200), rng.dirichlet(np.ones(3), 200), rng.random(200)
    expected = metrics.roc_auc_score(y, score, multi_class="ovr", sample_weight=weights)
    assert AUC.value(scored(y, score, weights)) == pytest.approx(expected)
    rows = scored(y + score[:, 0], y + 0.0, weights, task=Task("regression"))
    assert R_SQUARED.value(rows) == pytest.approx(metrics.r2_score(rows.y, rows.score, sample_weight=weights))


def test_a_users_scorer_sees_their_own_labels():
    y, score, _ = sample()
    scorer = metrics.make_scorer(metrics.average_precision_score, response_method="predict_proba", pos_label="leave")
    assert choose_metric(None, scorer, Table(BINARY, {}, y, np.ones(len(y)), np.arange(len(y)))).value(
        scored(y, score)
    ) == metrics.average_precision_score(y, score)


def test_delong_variance_and_paired_variance_match_the_definition():
    y, first, _ = sample()
    second = (first + np.random.default_rng(1).normal(0, 0.2, len(y))).round(1)
    covariance = delong_covariance(y, [first, second])
    one, other = (AUC.terms(scored(y, score), 1) for score in (first, second))
    assert np.sum(one**2) == pytest.approx(covariance[0, 0])
    assert np.sum((one - other) ** 2) == pytest.approx(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])


def test_hanley_and_mcneils_own_example():
    # Their 1982 table of 109 CT images on a five-point scale: an area of 0.893 with a standard error of 0.032.
    normal, abnormal = (np.repeat(np.arange(5), counts) for counts in ([33, 6, 6, 11, 2], [3, 2, 2, 11, 33]))
    area, terms = auc_and_influence(np.arange(109) >= 58, np.concatenate([normal, abnormal]), np.ones(109))
    assert round(area, 3) == 0.893
    assert standard_error(terms) == pytest.approx(0.032, abs=0.0015)


def test_hanley_mcneil_is_exact_for_the_exponential_scores_that_it_assumes():
    rng = np.random.default_rng(0)
    ups, downs = rng.exponential(4, (6000, 30)), rng.exponential(1, (6000, 70))
    areas = stats.mannwhitneyu(ups, downs, axis=1).statistic / 2100
    assert hanley_mcneil(0.8, 30, 70) == pytest.approx(areas.std(), rel=0.03)
    assert hanley_mcneil(0.5, 30, 70) == pytest.approx(np.sqrt(101 / (12 * 2100)))


def test_the_jackknife_agrees_with_scipys_bootstrap():
    y, score, _ = sample(1500)
    drawn = stats.bootstrap(
        (y, score), lambda y, s: np.mean(y == (s > 0.5)), paired=True, vectorized=False, n_resamples=500, rng=0
    )
    terms = named_metric("accuracy", BINARY).terms(scored(y, score), 1)
    assert standard_error(terms) == pytest.approx(drawn.standard_error, rel=0.25)


def test_the_accuracy_of_always_no_is_as_uncertain_as_the_share_of_positives():
    y = sample(2000)[0]
    terms = named_metric("accuracy", BINARY).terms(scored(y, np.zeros(2000)), 1)
    assert standard_error(terms) == pytest.approx(y.std() / np.sqrt(2000), rel=0.25)


def test_repeating_rows_within_a_unit_does_not_narrow_the_interval():
    y, score, _ = sample()
    repeated = scored(np.repeat(y, 8), np.repeat(score, 8), units=np.repeat(np.arange(len(y)), 8))
    alone = standard_error(AUC.terms(scored(y, score), 1))
    assert standard_error(AUC.terms(repeated, 1)) == pytest.approx(alone, rel=0.02)


@pytest.mark.parametrize("hits", [0, 150, 380, 399, 400])
def test_a_share_gets_nearly_the_clopper_pearson_interval(hits):
    share = ratio((np.arange(400) < hits) + 0.0, np.ones(400), np.arange(400), 1.0)
    assert (share.low, share.high) == pytest.approx(proportion_confint(hits, 400, method="beta"), abs=0.003)


def test_a_perfect_score_on_few_rows_is_not_certain():
    assert interval(1.0, 0.0, 40, 1, 0).low < 0.95
    assert not interval(0.8, 0.1, 29, 1, 0).enough


def test_one_swapped_pair_is_no_surer_than_a_perfect_ranking():
    y, score = np.repeat([0, 1], [240, 60]), np.linspace(0, 1, 300)
    score[[239, 240]] = score[[240, 239]]
    nearly = Score(AUC, (scored(y, score),), Design(60))
    assert nearly.estimate().low == pytest.approx(proportion_confint(60, 60, method="beta")[0])


def test_the_interval_of_a_corrected_score_still_holds_the_score_as_seen():
    y, score, _ = sample(3000)
    own = Score(AUC, (scored(y, score),), Design(int(y.sum())))
    seen, corrected = own.estimate(), own.estimate(0.05)
    assert corrected.value == pytest.approx(seen.value - 0.05)
    assert corrected.low < corrected.value < seen.low
    assert corrected.high == seen.high


def test_the_spread_of_five_folds_is_known_to_within_060_and_287():
    assert spread_limits(5) == pytest.approx((0.60, 2.87), abs=0.005)


def test_a_real_gain_is_found_and_an_equal_score_is_not():
    y, score, _ = sample(3000)
    design = Design(int(y.sum()))
    good, twin, poor = (
        Score(AUC, (scored(y, score + np.random.default_rng(seed).normal(0, blur, len(y))),), design)
        for seed, blur in ((1, 0.1), (2, 0.1), (3, 0.6))
    )
    assert [compare(good, other).verdict for other in (poor, twin)] == ["better", "none"]
    assert compare(poor, good).verdict == "worse"


def test_a_correction_for_optimism_never_makes_a_verdict():
    y, score, _ = sample()
    same = Score(AUC, (scored(y, score),), Design(int(y.sum())))
    assert [compare(same, same, optimism).verdict for optimism in (0.01, -0.01)] == ["none", "none"]


def test_the_best_of_many_equal_scores_is_brought_back_to_their_true_value():
    rng, corrected, best = np.random.default_rng(0), [], []
    for _ in range(150):
        rows = rng.standard_normal((20, 200))
        values = rows.mean(axis=1)
        best.append(values.max())
        corrected.append(values.max() - optimism_of_best(values, (rows - values[:, None]) / 200))
    assert np.mean(best) > 0.12
    assert np.mean(corrected) == pytest.approx(0, abs=0.015)


def test_a_sweep_counts_as_scikit_learn_does():
    y, score, weights = sample()
    counts = sweep(scored(y, score, weights), 40)
    assert (counts.flagged[0], counts.flagged[-1]) == (1, 0)
    for place, threshold in enumerate(counts.thresholds):
        matrix = metrics.confusion_matrix(y, score >= threshold, sample_weight=weights)
        assert (counts.false_alarms[place], counts.hits[place]) == pytest.approx(tuple(matrix[:, 1]))


@pytest.mark.parametrize("name", ["roc_auc", "neg_brier_score"])
def test_rows_within_one_unit_are_known_by_their_own_spread(name):
    y, score, _ = sample()
    metric = named_metric(name, BINARY)
    within_one = metric.terms(scored(y, score, units=np.zeros(len(y), int)), 1)
    assert within_one == pytest.approx(metric.terms(scored(y, score), 1))
