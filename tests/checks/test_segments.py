"""The segments check, and the rule search and the test for a better model that it rests on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from auditkit.checks.samples import search_and_confirm_rows
from auditkit.data.column import Column
from auditkit.data.task import Task
from auditkit.segmenting.bands import bands_of
from auditkit.stats.metrics import Scored
from auditkit.stats.ridge import PENALTIES, ridge
from tests.checks.planted import reversed_in_a_segment, with_true_scores
from tests.helpers import found, quick, raised, table


def segments_of(frame, estimator=None, **settings):
    results = quick(frame, estimator, only="segments", **settings)
    return results.review.segments, results


def test_a_segment_of_two_columns_is_found_and_named():
    frame, inside = reversed_in_a_segment()
    evidence, results = segments_of(frame, scores="p")
    [finding] = raised(results, "segments.weak")
    assert set(finding.columns) == {"colour", "noise"}
    assert "colour is red" in finding.facts["rule"]
    assert evidence.segments[0].share == pytest.approx(inside.mean(), abs=0.04)


@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_a_segment_that_a_linear_model_cannot_follow_is_weak(task):
    frame = table(4000, task=task, text=False)
    inside = frame.noise > 1
    frame.loc[inside, list("abc")] *= -1
    _, results = segments_of(frame, LinearRegression() if task == "regression" else LogisticRegression())
    assert "noise" in raised(results, "segments.weak")[0].columns


def test_a_noisier_segment_is_hard_and_raises_nothing():
    frame = with_true_scores(4000, task="regression")
    frame["y"] += np.where(frame.colour == "blue", 40 * np.random.default_rng(1).standard_normal(4000), 0)
    evidence, results = segments_of(frame, scores="p")
    assert evidence.verdict == "hard"
    assert evidence.segments[0].rule.words == "colour is blue"
    assert not found(results, "segments")


def test_a_segments_figures_are_those_of_the_test_rows_that_meet_its_rule(tmp_path):
    frame, _ = reversed_in_a_segment()
    costs = {"false_positive": 1, "false_negative": 3}
    evidence, _ = segments_of(frame, scores="p", threshold={"current": 0.25, "costs": costs}, rows=tmp_path / "r.csv")
    scored = Scored(frame.y.to_numpy(), np.ones(4000), np.arange(4000), frame.p.to_numpy(), frame.y.to_numpy(), True)
    _, confirm = search_and_confirm_rows(scored, Task("binary", ("0", "1")), 0)
    cost = np.where(frame.y == 1, 3 * (frame.p < 0.25), frame.p >= 0.25)[confirm]
    inside = pd.read_csv(tmp_path / "r.csv").segment.fillna("").str.startswith("1").to_numpy()[confirm]
    segment = evidence.segments[0]
    assert segment.rows == inside.sum()
    assert segment.error.value == pytest.approx(cost[inside].mean())
    assert segment.of_total == pytest.approx(cost[inside].sum() / cost.sum())


@pytest.mark.parametrize(
    "bend",
    [lambda p: p, lambda p: 5 * p / (4 * p + 1), lambda p: 300 + 40 * np.log(p), lambda p: (p > 0.3).astype(int)],
    ids=["true", "class weights", "points", "labels"],
)
def test_the_best_possible_ranking_has_no_weak_segment_on_any_scale(bend):
    frame = with_true_scores(6000)
    evidence, results = segments_of(frame.assign(p=bend(frame.p)), scores="p")
    assert evidence.verdict in ("quiet", "hard")
    assert not found(results, "segments")


def test_a_fault_of_the_test_table_alone_is_found():
    later = table(3000, 1, "regression", text=False)
    later.loc[later.noise > 1, "y"] += 30
    _, results = segments_of(table(500, task="regression", text=False), LinearRegression(), test=later)
    assert raised(results, "segments.weak")[0].columns == ("noise",)


def test_with_a_holdout_the_training_rows_search_and_all_held_out_rows_confirm():
    frame = table(3000, task="regression", text=False)
    frame.loc[(frame.noise > 0.5) & (frame.f < 0), "y"] += 40
    evidence, results = segments_of(frame, LinearRegression(), split={"holdout": 0.2})
    assert evidence.confirming_rows == results.headline.rows == 3000 - evidence.searched_rows
    assert set(raised(results, "segments.weak")[0].columns) == {"noise", "f"}


def test_a_small_table_is_not_passed():
    assert segments_of(with_true_scores(200), scores="p")[0].verdict == "too_few"


def test_search_and_confirmation_share_no_group():
    groups = np.arange(600) // 12
    y = np.arange(600.0)
    search, confirm = search_and_confirm_rows(Scored(y, np.ones(600), groups, y, y, False), Task("regression"), 0)
    assert not set(groups[search]) & set(groups[confirm])


RNG = np.random.default_rng(0)
COLUMNS = {
    "long tail": pd.Series(RNG.lognormal(10, 3, 900)).mask(RNG.random(900) < 0.1),
    "mostly zero": pd.Series(RNG.poisson(0.1, 900)),
    "flag": pd.Series(RNG.random(900) < 0.3),
    "dates": pd.Series(pd.Timestamp("2020") + pd.to_timedelta(RNG.integers(10**8, size=900), "s")),
    "words": pd.Series(RNG.choice(["x", "y", "rare", None], 900, p=[0.5, 0.39, 0.01, 0.1])),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_stored_condition_holds_for_just_the_rows_that_the_search_counted(name):
    column = Column(COLUMNS[name], COLUMNS[name], name == "words")
    bands = bands_of(name, column)
    assert len(bands.conditions) > 2
    for condition, covered in zip(bands.conditions, bands.covers, strict=True):
        assert np.array_equal(condition.holds(column), covered[bands.band] > 0)
        assert "rare" not in condition.words


def test_ridge_is_scikit_learns_at_one_of_its_penalties():
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((80, 6))
    targets = inputs[:, :2] + rng.standard_normal((80, 2))
    scale = np.sum((inputs - inputs.mean(axis=0)) ** 2) / 6
    ours = ridge(inputs, targets, np.ones(80))(inputs)
    matches = [np.allclose(ours, Ridge(scale * share).fit(inputs, targets).predict(inputs)) for share in PENALTIES]
    assert sum(matches) == 1
    assert not matches[0] and not matches[-1]
