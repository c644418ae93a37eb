"""Intervals by simulation. Each claim has a bound on both sides, so that a wider or a narrower interval fails it."""

import numpy as np
import pytest
from scipy.special import ndtr, softmax

from auditkit.stats.metrics import AUC, R_SQUARED, Scored
from auditkit.stats.scores import Design, Score, compare, cross_validation_inflation
from benchmarks.verdicts import coverage, gains
from tests.helpers import real

FOLDS = 5


def scored(y, score, units=None):
    return Scored(y, np.ones(len(y)), np.arange(len(y)) if units is None else units, score, score, False)


def least_squares(X, y):
    design = np.column_stack([X, np.ones(len(X))])
    weights = np.linalg.solve(design.T @ design, design.T @ y)
    return weights[:-1], weights[-1]


def cross_validated(metric, X, y, units=None):
    units = np.arange(len(y)) if units is None else units
    parts = []
    for fold in range(FOLDS):
        test = units % FOLDS == fold
        slopes, intercept = least_squares(X[~test], y[~test])
        parts.append(scored(y[test], X[test] @ slopes + intercept, units[test]))
    grouped = units.max() < len(y) - 1
    design = Design(len(y) // 2, cross_validation_inflation(FOLDS, 1), clustered=grouped, grouped=grouped)
    return Score(metric, tuple(parts), design)


def two_classes(rng, gaps, rows=400):
    y = rng.integers(2, size=rows)
    return rng.standard_normal((rows, len(gaps))) + np.outer(y, gaps), y


def coverage_and_excess(estimates, truths):
    covered = np.mean([each.low <= truth <= each.high for each, truth in zip(estimates, truths, strict=True)])
    needed = np.quantile(np.abs([each.value for each in estimates] - np.array(truths)), 0.95)
    return covered, np.median([each.margin for each in estimates]) / needed


@pytest.mark.parametrize("gap", [0.0, 0.2])
def test_a_cross_validated_auc_covers_the_fitted_models_and_is_not_wide(gap):
    rng = np.random.default_rng(0)
    gaps = np.full(20, gap)
    estimates = []
    truths = []
    for _ in range(400):
        X, y = two_classes(rng, gaps)
        slopes, _ = least_squares(X, y)
        estimates.append(cross_validated(AUC, X, y).estimate())
        truths.append(ndtr(slopes @ gaps / np.linalg.norm(slopes) / np.sqrt(2)))
    covered, excess = coverage_and_excess(estimates, truths)
    assert 0.93 <= covered <= 0.98
    assert excess < 1.2


def test_a_score_on_few_groups_covers_the_fitted_models():
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(25), 20)
    estimates = []
    truths = []
    for _ in range(300):
        X = rng.standard_normal((25, 3))[units] + rng.standard_normal((500, 3))
        y = X[:, 0] + rng.standard_normal(25)[units] + rng.standard_normal(500)
        slopes, intercept = least_squares(X, y)
        estimates.append(cross_validated(R_SQUARED, X, y, units).estimate())
        truths.append(1 - (2 + 2 * np.sum((slopes - [1, 0, 0]) ** 2) + intercept**2) / 4)
    covered, excess = coverage_and_excess(estimates, truths)
    assert covered >= 0.93
    assert excess < 1.25


def test_equal_sets_of_columns_are_called_different_about_as_often_as_is_allowed():
    rng = np.random.default_rng(0)
    verdicts = []
    for _ in range(400):
        X, y = two_classes(rng, [0.5, 0.7, 0.5])
        verdicts.append(compare(cross_validated(AUC, X[:, :2], y), cross_validated(AUC, X[:, 1:], y)).verdict)
    assert 0.01 <= np.mean(np.array(verdicts) != "none") <= 0.06


@pytest.mark.parametrize("tiny", [1, 2, 5])
def test_a_tiny_class_is_allowed_for(tiny):
    rng = np.random.default_rng(0)

    def draw(counts):
        y = np.repeat(np.arange(4), counts)
        return scored(y, softmax(np.eye(4)[y] + rng.standard_normal((len(y), 4)), axis=1))

    truth = AUC.value(draw([5000] * 4))
    estimates = [Score(AUC, (draw([80, 80, 80, tiny]),), Design(80)).estimate() for _ in range(200)]
    covered, excess = coverage_and_excess(estimates, [truth] * 200)
    assert covered >= 0.93
    assert excess < 2.2


@pytest.mark.slow
def test_whole_audits_of_a_real_table_cover_its_remaining_rows():
    real("bank_additional")
    headlines = [coverage.coverage_run("Bank, 800 rows, logistic", seed)["headline"] for seed in range(100)]
    assert sum(coverage.covered(headlines)) >= 91
    assert coverage.excess_width(headlines) <= 1.25


@pytest.mark.slow
def test_whole_audits_find_a_real_gain_and_seldom_a_false_one():
    real("bank_additional")
    runs = [gains.gain_run("Bank, 800 rows, logistic", seed, 0.4) for seed in range(40)]
    assert sum(run["sets"]["verdict"] != "none" for run in runs) <= 4
    assert sum(run["gain"]["verdict"] == "better" for run in runs) >= 30
