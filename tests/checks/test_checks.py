"""The checks other than leakage, each with a planted fault and a clean control."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

from tests.helpers import CHECKS, done, found, quick, raised, table


@pytest.fixture(scope="module")
def clean():
    return quick(table(3000), subgroups=["colour", "a"], goal=0.7, effort="standard")


def test_a_clean_table_is_clear(clean):
    assert (clean.verdict, done(clean), raised(clean)) == ("clear", CHECKS, [])
    assert clean.model.name.startswith("Logistic")
    assert clean.checks.feature_rounds.goal == "met"
    assert (clean.checks.noise_floor.verdict, clean.checks.tuning_plateau.verdict) == ("quiet", "stop")
    assert clean.review.calibration.verdict == "quiet"
    assert {group.column for group in clean.review.subgroups.groups} == {"colour", "a"}


def test_the_true_drivers_are_found_with_their_directions(clean):
    ranking = clean.checks.shap_stability
    assert ranking.verdict == "stable"
    assert [(driver.name, driver.direction) for driver in ranking.drivers[:2]] == [("a", "up"), ("b", "down")]
    assert not any(driver.above_noise for driver in ranking.drivers if driver.name in ("noise", "colour"))


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_other_tasks_go_through_every_check_that_applies(task):
    results = quick(table(task=task))
    assert (results.data.task, done(results), raised(results, "leakage")) == (task, CHECKS[:-1], [])


def test_a_pass_mark_inside_the_interval_is_too_close_to_call():
    settings = {"scores": "a", "only": "calibration"}
    mark = quick(table(), **settings).headline.value
    [finding] = found(quick(table(), pass_marks={"score": mark}, **settings), "marks")
    assert (finding.code, finding.severity) == ("marks.too_close", "warning")


def test_changing_the_holdouts_labels_changes_no_choice():
    train, test = table(900), table(400, 1)
    first, second = (quick(train, test=rows) for rows in (test, test.assign(y=1 - test.y)))
    assert first.headline.value == pytest.approx(1 - second.headline.value)
    assert first.model == second.model
    assert first.data.features == second.data.features
    for check in ("tuning_plateau", "feature_rounds", "shap_stability", "leakage_ablation"):
        assert getattr(first.checks, check) == getattr(second.checks, check)
    assert first.checks.pr_threshold.points[0].threshold == second.checks.pr_threshold.points[0].threshold


def given(rows=6000, seed=0):
    """True probabilities as scores."""
    rng = np.random.default_rng(seed)
    chance = expit(rng.normal(-1, 1.5, rows))
    return pd.DataFrame({"p": chance, "site": rng.choice([*"NSEW"], rows), "y": rng.random(rows) < chance})


def test_the_threshold_for_costs_is_the_one_that_theory_gives():
    threshold_rule = {"costs": {"false_positive": 1, "false_negative": 4}, "current": 0.7}
    results, test = quick(given(), scores="p", threshold=threshold_rule, test=given(seed=1)), given(seed=1)
    chosen = results.checks.pr_threshold.points[0]
    assert chosen.threshold == pytest.approx(0.2, abs=0.05)
    assert chosen.counts == tuple(confusion_matrix(test.y, test.p >= chosen.threshold).ravel()[[3, 1, 2, 0]])
    assert raised(results, "threshold.current")


@pytest.mark.parametrize(
    ("rule", "measure"), [("top_share", "flagged"), ("min_precision", "precision"), ("min_recall", "recall")]
)
def test_a_threshold_meets_its_rule(rule, measure):
    results = quick(given(), scores="p", threshold={rule: 0.7})
    assert getattr(results.checks.pr_threshold.points[0], measure).value == pytest.approx(0.7, abs=0.02)
    assert not raised(results)


def test_a_precision_that_cannot_be_had_is_said_to_be_unmet():
    assert raised(quick(given().assign(p=given(seed=1).p), scores="p", threshold={"min_precision": 0.9}), "threshold")


def test_class_weights_are_named_as_bending_the_probabilities():
    frame = table(2000).query("y == 0 or index % 3 == 0")
    assert [f.kind for f in raised(quick(frame, LogisticRegression(class_weight="balanced")))] == ["rebalanced"]
    assert not raised(quick(frame, LogisticRegression()))


def test_a_weak_subgroup_is_found_and_a_small_one_is_not_judged():
    frame = given()
    frame.loc[frame.site == "W", "p"] = given(seed=1).p
    frame.loc[:39, "site"] = "tiny"
    results = quick(frame, scores="p", subgroups="site", pass_marks={"subgroup_gap": 0.05, "score": 0.6})
    assert [finding.facts["level"] for finding in found(results, "subgroups")] == ["W"]
    assert [group.score for group in results.review.subgroups.groups if group.level == "tiny"] == [None]
    assert [mark.status for mark in results.marks] == ["met", "missed"]


@pytest.mark.slow
def test_clean_controls_seldom_trouble_calibration_or_subgroups():
    alarms = [bool(raised(quick(given(1500, seed), scores="p", subgroups="site"))) for seed in range(20)]
    assert sum(alarms) <= 1
