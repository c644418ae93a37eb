"""The comparison with the model in use, by running the champion check alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

import auditkit
from auditkit.render.output import render
from tests.helpers import quick, raised, table

COSTS = {"costs": {"false_positive": 1, "false_negative": 4}}


def scored(rows=4000, seed=0):
    """The column new is the true chance. The column old knows only a, and twin is as good as old."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, 3)), columns=["a", "b", "c"])
    new = expit(frame.a + frame.b - 1)
    return frame.assign(new=new, old=expit(frame.a - 0.9), twin=expit(frame.b - 0.9), y=rng.random(rows) < new)


def columns(frame, new="new", old="old", **settings):
    return quick(frame[["a", "b", "c", "y", new, old]], scores=new, champion_scores=old, only="champion", **settings)


def models(frame, new, old, **settings):
    return quick(frame, new, champion=old, only="champion", **settings)


def numbers(rows=900, seed=0, task="binary"):
    return table(rows, seed, task, text=False)


def fitted(model, frame):
    return model.fit(frame.drop(columns="y"), frame.y)


def page(results):
    return render(results, {"html"}).files["report.html"].decode()


def test_the_gain_and_its_interval_match_delongs_paired_test():
    frame = scored(1500)
    found = columns(frame).review.champion

    def wins(score):
        return frame[score][frame.y].to_numpy()[:, None] > frame[score][~frame.y].to_numpy()

    lead = wins("new").astype(float) - wins("old")
    error = np.sqrt(sum(lead.mean(axis=axis).var(ddof=1) / lead.shape[1 - axis] for axis in (0, 1)))
    assert found.gain.value == pytest.approx(roc_auc_score(frame.y, frame.new) - roc_auc_score(frame.y, frame.old))
    assert found.gain.margin == pytest.approx(1.96 * error, rel=0.02)


@pytest.mark.parametrize(
    ("new", "old", "decision", "codes", "words"),
    [
        ("new", "old", "switch", [], "Yes, switch."),
        ("old", "new", "keep", ["champion.worse"], "No, keep the model in use."),
        ("twin", "old", "too_close", ["champion.too_close"], "cannot tell the two apart"),
    ],
)
def test_the_report_says_whether_to_switch(new, old, decision, codes, words):
    results = columns(scored(), new, old, threshold=0.3)
    assert (results.review.champion.decision, [finding.code for finding in raised(results)]) == (decision, codes)
    assert words in page(results)


def test_costs_and_swaps_are_counted_at_each_models_own_line():
    frame = scored()
    found = columns(frame, champion_threshold=0.25, threshold={**COSTS, "current": 0.2}).review.champion
    new = frame.new >= 0.2
    old = frame.old >= 0.25
    costs = [np.mean(4 * (frame.y & ~flags) + (~frame.y & flags)) for flags in (new, old)]
    assert (found.new.cost.value, found.old.cost.value) == pytest.approx(costs)
    assert found.at_threshold.cost.value == pytest.approx(costs[1] - costs[0])
    assert found.swaps.positives_gained == (frame.y & new & ~old).sum()
    assert found.swaps.lost == ((old == frame.y) & (new != frame.y)).sum()


def test_the_new_models_cost_is_the_one_in_the_threshold_section():
    results = quick(scored(), scores="new", champion_scores="old", threshold=COSTS, only="champion,pr_threshold")
    assert results.review.champion.new.cost.value == pytest.approx(results.checks.pr_threshold.points[0].cost.value)
    assert results.review.champion.new.score.value == results.headline.value


def test_a_line_chosen_on_the_test_rows_is_judged_as_in_the_threshold_section():
    frame = numbers(400)
    forest = fitted(RandomForestClassifier(20, random_state=0), frame)
    results = quick(frame, forest, champion=LogisticRegression(), test=numbers(200, 1), only="champion,pr_threshold")
    assert results.checks.pr_threshold.cross_fitted is not None
    assert results.review.champion.new.flagged.value == results.checks.pr_threshold.points[0].flagged.value


@pytest.mark.parametrize(("scale", "line"), [(1, 0.25), (100, 25)], ids=["chances", "points"])
def test_under_a_metric_of_labels_a_model_does_not_beat_itself_by_its_threshold(scale, line):
    frame = scored()
    frame = frame.assign(old=frame.new, new=scale * frame.new)
    found = columns(frame, threshold=line, scoring="f1").review.champion
    assert found.decision == "too_close"
    assert found.gain.value == pytest.approx(0, abs=0.002)


def test_a_fitted_champions_line_is_chosen_on_its_own_scale():
    old = fitted(LogisticRegression(), numbers(seed=2))
    old.intercept_ += 2.5  # As training on a balanced sample of a rare outcome would leave it.
    found = models(numbers(), LogisticRegression(), old, test=numbers(seed=1), threshold=COSTS).review.champion
    assert found.origin == "fitted"
    assert found.old.threshold > 0.5
    assert found.at_threshold.cost.verdict == "none"


def test_a_better_score_at_a_costlier_line_is_no_switch():
    results = columns(scored(), threshold={**COSTS, "current": 0.8}, champion_threshold=0.2)
    assert [(finding.code, finding.kind) for finding in raised(results)] == [("champion.too_close", "cost")]
    assert "cost more" in page(results)


@pytest.mark.parametrize(
    ("new", "margin", "status", "decision"),
    [("new", 0.02, "met", "switch"), ("new", 0.2, "missed", "keep"), ("twin", -0.06, "met", "switch")],
)
def test_a_margin_decides_the_switch(new, margin, status, decision):
    results = columns(scored(), new, pass_marks={"champion_gain": margin})
    assert (results.marks[0].status, results.review.champion.decision) == (status, decision)
    assert not raised(results, "champion")


def test_a_scorecards_points_are_turned_round_and_flag_as_many_rows():
    frame = scored().assign(points=lambda rows: 600 - 50 * rows.a)
    found = columns(frame, old="points", threshold=0.3).review.champion
    assert found.turned_round
    assert found.old.score.value == pytest.approx(roc_auc_score(frame.y, frame.old))
    assert found.old.flagged.value == pytest.approx(found.new.flagged.value, abs=0.005)
    at_550 = columns(frame, old="points", champion_threshold=550).review.champion
    assert at_550.old.flagged.value == pytest.approx((frame.points <= 550).mean())


def test_rows_that_the_champion_did_not_score_leave_the_comparison_but_not_the_headline():
    frame = scored().assign(old=lambda rows: rows.old.where(rows.c > 0))
    results = columns(frame)
    both = frame.dropna()
    assert (results.headline.rows, results.review.champion.rows) == (len(frame), len(both))
    assert results.review.champion.new.score.value == pytest.approx(roc_auc_score(both.y, both.new))


def test_a_segment_that_gets_worse_is_named_though_the_whole_is_better():
    frame = scored(8000)
    assert columns(frame).review.champion.setbacks == ()
    results = columns(frame.assign(new=frame.new.where(frame.c < 1.3, 1 - frame.old)))
    assert results.review.champion.setbacks[0].rule.columns[0] == "c"


def test_two_models_are_scored_as_scikit_learn_scores_them():
    frame = numbers()
    cv = StratifiedKFold(4)
    new, old = LogisticRegression(), DecisionTreeClassifier(max_depth=2, random_state=0)
    ours, theirs = (
        cross_val_score(model, frame.drop(columns="y"), frame.y, cv=cv, scoring="roc_auc") for model in (new, old)
    )
    found = models(frame, new, old, cv=cv).review.champion
    assert (found.gain.value, found.origin) == (pytest.approx(np.mean(ours - theirs)), "unfitted")
    assert not hasattr(old, "tree_")


def test_a_champion_is_scored_on_the_holdout_of_the_headline():
    results = models(numbers(1500), LogisticRegression(), LogisticRegression(), split={"holdout": 0.2})
    found = results.review.champion
    assert (found.rows, found.old.score.value, found.swaps.gained) == (300, results.headline.value, 0)


def test_a_fitted_champion_is_scored_as_it_came_on_a_test_table():
    frame, test = numbers(task="regression"), numbers(seed=1, task="regression")
    old = fitted(Ridge(), numbers(seed=2, task="regression")[["a", "b", "y"]])
    found = models(frame, Ridge(), old, test=test, drop="b", scoring="neg_mean_absolute_error").review.champion
    assert found.origin == "fitted"
    assert -found.old.score.value == pytest.approx(mean_absolute_error(test.y, old.predict(test[["a", "b"]])))


@pytest.mark.parametrize("test", [None, numbers(seed=1)], ids=["folds", "test table"])
def test_a_champion_that_remembers_the_rows_is_not_flattered(test):
    frame = numbers()
    old = fitted(RandomForestClassifier(10, random_state=0), pd.concat([frame, test]))
    found = models(frame, LogisticRegression(), old, test=test).review.champion
    assert (found.origin, found.decision) == ("cloned", "switch")
    assert found.old.score.value < 0.8 < 0.99 < found.as_it_came.value


def test_a_stale_champion_is_not_flattered_by_its_clones():
    old = fitted(LogisticRegression(), numbers(20, seed=1))
    found = models(numbers(), LogisticRegression(), old).review.champion
    assert (found.origin, found.decision) == ("fitted", "switch")


def test_a_champion_that_was_trained_on_more_data_is_not_beaten_through_its_clones():
    frame = pd.DataFrame(np.random.default_rng(0).random((21_000, 2)), columns=["a", "b"])
    frame["y"] = (frame.a * 8).astype(int) % 2 ^ (frame.b * 8).astype(int) % 2 ^ (np.arange(21_000) % 8 == 0)
    old = fitted(DecisionTreeClassifier(random_state=0), frame[1000:])
    frame = frame[:1000].assign(p=lambda rows: 0.2 * rows.y + np.random.default_rng(1).random(1000) * 0.8)
    results = models(frame, None, old, scores="p", pass_marks={"champion_gain": 0})
    assert (results.review.champion.reason, results.marks[0].status) == ("seen", "too_close")
    assert "whether the model in use was trained" in page(results)


@pytest.mark.parametrize("derive", [None, lambda rows: rows.assign(double=2 * rows.old)], ids=["itself", "derived"])
def test_a_champions_column_is_never_a_feature(derive):
    frame = scored(600)[["c", "old", "y"]]
    results = quick(frame, LogisticRegression(), champion_scores="old", derive=derive, only="champion")
    assert (results.data.features, results.review.champion.decision) == (("c",), "keep")


def test_several_classes_are_compared_by_their_answers():
    results = models(numbers(task="multiclass"), LogisticRegression(), DecisionTreeClassifier(max_depth=1))
    found = results.review.champion
    assert (found.decision, found.at_threshold) == ("switch", None)
    assert found.swaps.gained > found.swaps.lost and "newly wrong" in page(results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"champion": 3}, "champion cannot be compared"),
        ({"champion": LogisticRegression(), "champion_scores": "old"}, "not both"),
        ({"champion_scores": "odl"}, "champion_scores"),
        ({"champion_scores": "a", "scoring": "neg_log_loss"}, "needs probabilities"),
        ({"champion_scores": "a", "scoring": "f1"}, "--champion-threshold"),
        ({"pass_marks": {"champion_gain": 0.01}}, "names none"),
    ],
)
def test_a_champion_that_cannot_be_compared_is_refused_with_the_cause(settings, message):
    with pytest.raises(auditkit.InputError, match=message):
        quick(scored(200), scores="new", only="champion", **settings)


def test_the_command_line_gates_a_promotion(audit_file):
    frame = scored(800)[["a", "b", "twin", "y"]]
    skops.io.dump(fitted(LogisticRegression(), frame[["a", "b", "y"]]), "in_use.skops")
    flags = ("--scores", "twin", "--champion", Path("in_use.skops").absolute(), "--only", "champion")
    ran, stored = audit_file(frame, *flags, "--fail-on", "critical")
    assert (ran.status, stored["review"]["champion"]["gain"]["high"] < 0) == (1, True)
    assert "--champion in_use.skops" in stored["provenance"]["command"]
    assert "in_use.skops" in stored["provenance"]["code"]
