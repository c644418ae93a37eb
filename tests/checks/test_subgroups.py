"""Weak groups and fairness, each by running the subgroups check alone."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

import auditkit
from auditkit.render.output import render
from tests.helpers import quick, raised


def people(rows=6000, seed=0):
    """The score p is the true chance. Plan a is risky and hard to rank; sex and age have no bearing."""
    rng = np.random.default_rng(seed)
    plan = rng.choice(["a", "b", "c"], rows)
    x = rng.standard_normal(rows)
    risk = np.where(plan == "a", 0.3 + 0.3 * x, -1.8 + 1.5 * x)
    columns = {"x": x, "plan": plan, "sex": rng.choice(["f", "m"], rows), "age": rng.integers(18, 80, rows)}
    return pd.DataFrame({**columns, "p": expit(risk), "y": rng.random(rows) < expit(risk)})


def shifted(frame, rows, by):
    return frame.assign(p=expit(np.log(frame.p / (1 - frame.p)) + by * rows))


def check(frame, **settings):
    return quick(frame, **{"scores": "p", "only": "subgroups", **settings})


def weak(results):
    return [group.words for group in results.review.subgroups.groups if group.weak]


def test_a_group_that_is_only_hard_is_not_weak():
    results = check(people(), subgroups=["plan", "age", "x"])
    hard = results.review.subgroups.groups[0]
    assert (hard.level, hard.against_rest.verdict, hard.tested) == ("a", "worse", True)
    assert not raised(results)


@pytest.mark.parametrize("scale", [lambda p: p, lambda p: 300 + 500 * p], ids=["chances", "points"])
def test_scores_that_run_high_for_one_group_are_found_on_any_scale(scale):
    frame = people()
    frame = shifted(frame, frame.age < 34, 1.0)
    results = check(frame.assign(p=scale(frame.p)), subgroups=["age", "sex"])
    [finding] = raised(results)
    assert (finding.code, finding.columns, finding.kind) == ("subgroups.weak", ("age",), "miscalibrated")
    assert weak(results) == ["age = under 34"]


def test_a_bias_that_every_group_shares_makes_none_weak():
    assert not raised(check(shifted(people(), True, 1.5), subgroups=["plan", "age"]))


def test_a_calibrated_score_that_ignores_what_is_known_of_one_group_is_weak_there():
    frame = people()
    frame.loc[frame.plan == "b", "p"] = frame.y[frame.plan == "b"].mean()
    [finding] = raised(check(frame, subgroups="plan"))
    assert (finding.kind, finding.facts["level"]) == ("improvable", "b")


def test_a_model_that_is_as_poor_everywhere_has_no_weak_group():
    frame = people().query("plan != 'a'").assign(p=lambda rows: expit(-1.3 + rows.age / 1000))
    assert not raised(check(frame, subgroups="sex"))


def test_rates_at_the_threshold_in_use_match_fairlearn():
    frame = people()
    frame = shifted(frame, frame.sex == "f", 0.8).assign(w=1.0 + frame.age % 3)
    results = check(frame, protected="sex", threshold=0.3, sample_weight="w")
    found = results.review.subgroups
    flags = frame.p >= 0.3
    given = {"sensitive_features": frame.sex, "sample_weight": frame.w}
    rates = {
        "selection_rate": fair.selection_rate,
        "recall": recall_score,
        "false_alarm_rate": fair.false_positive_rate,
    }
    for group in found.groups:
        own = frame.sex == group.level
        for name, rate in rates.items():
            expected = rate(frame.y[own].astype(int), flags[own].astype(int), sample_weight=frame.w[own])
            assert getattr(group, name).value == pytest.approx(expected)
        assert group.score.value == pytest.approx(roc_auc_score(frame.y[own], frame.p[own], sample_weight=frame.w[own]))
        assert group.bias.value == pytest.approx(np.average((frame.p - frame.y)[own], weights=frame.w[own]))
    y = frame.y.astype(int)
    flags = flags.astype(int)
    assert found.widest("selection_ratio").value == pytest.approx(fair.demographic_parity_ratio(y, flags, **given))
    assert found.widest("recall_gap").value == pytest.approx(fair.true_positive_rate_difference(y, flags, **given))
    assert found.widest("false_alarm_gap").value == pytest.approx(
        fair.false_positive_rate_difference(y, flags, **given)
    )
    assert [finding.columns for finding in raised(results, "subgroups.disparity")] == [("sex",)]


def test_the_intervals_of_a_ratio_and_a_gap_are_close_to_statsmodels():
    frame = people()
    frame = shifted(frame, frame.sex == "f", 0.8)
    found = check(frame, protected="sex", threshold=0.3).review.subgroups

    def reference(rows, compare):
        counts = (rows.p >= 0.3).groupby(rows.sex).agg(["sum", "size"])
        first, second = ("m", "f") if compare == "ratio" else ("f", "m")
        return confint_proportions_2indep(*counts.loc[first], *counts.loc[second], compare=compare, alpha=0.05 / 3)

    ratio = found.widest("selection_ratio")
    gap = found.widest("recall_gap")
    assert (ratio.low, ratio.high) == pytest.approx(reference(frame, "ratio"), abs=0.004)
    assert (gap.low, gap.high) == pytest.approx(reference(frame[frame.y], "diff"), abs=0.004)


def test_a_disparity_in_a_crossing_alone_is_found_and_matches_fairlearn():
    frame = people().assign(old=lambda rows: np.where(rows.age > 48, "yes", "no"))
    frame = shifted(frame, (frame.sex == "f") ^ (frame.old == "yes"), 1.0)
    results = check(frame, protected=["sex", "old"], threshold=0.4)
    assert [finding.columns for finding in raised(results, "subgroups.disparity")] == [("sex", "old")]
    expected = fair.demographic_parity_ratio(frame.y, frame.p >= 0.4, sensitive_features=frame[["sex", "old"]])
    assert results.review.subgroups.widest("selection_ratio").value == pytest.approx(expected)


def test_groups_that_are_treated_alike_meet_their_marks():
    marks = {"selection_ratio": 0.8, "recall_gap": 0.15, "false_alarm_gap": 0.1, "calibration_gap": 0.1}
    results = check(people(), protected="sex", pass_marks=marks)
    assert ([mark.status for mark in results.marks], raised(results)) == (["met"] * 4, [])


def test_a_group_too_small_to_measure_keeps_a_mark_from_being_met():
    frame = people()
    frame.loc[:39, "sex"] = "x"
    results = check(frame, protected="sex", pass_marks={"recall_gap": 0.3})
    assert results.marks[0].status == "too_close"


def test_a_mark_takes_the_place_of_the_default_limit():
    frame = people()
    frame = shifted(frame, frame.sex == "f", 0.8)
    lenient = {"selection_ratio": 0.5, "recall_gap": 0.3, "false_alarm_gap": 0.3}
    assert not raised(check(frame, protected="sex", threshold=0.3, pass_marks=lenient), "subgroups.disparity")
    assert check(frame, protected="sex", threshold=0.3, pass_marks={"selection_ratio": 0.9}).verdict == "blocked"


def test_a_group_that_is_never_flagged_has_a_ratio_of_nothing():
    frame = people(2000)
    results = check(frame.assign(p=frame.p.where(frame.sex == "f", frame.p / 10)), protected="sex", threshold=0.3)
    assert results.review.subgroups.widest("selection_ratio").value == 0
    assert raised(results, "subgroups.disparity")[0].kind == "selection_ratio"


def test_groups_that_are_also_the_units_of_the_split_keep_their_noise():
    frame = people(1200).assign(site=np.arange(1200) % 12)
    results = check(frame, protected="site", groups="site", threshold=0.3)
    assert min(group.selection_rate.margin for group in results.review.subgroups.groups) > 0.08
    assert not raised(results)


def test_a_mark_for_fairness_needs_a_protected_column():
    with pytest.raises(auditkit.InputError, match="under protected"):
        check(people(200), pass_marks={"recall_gap": 0.1})


def test_the_feature_that_stands_in_for_a_protected_column_is_named():
    frame = people(2000)[["x", "sex", "age", "y"]]
    frame["height"] = np.random.default_rng(1).normal(165 + 12 * (frame.sex == "m"), 7)
    results = quick(frame, LogisticRegression(), protected=["sex", "age"], drop="sex", only="subgroups")
    sex, age = results.review.subgroups.proxies
    assert ([entry.column for entry in sex.stand_ins], sex.is_feature) == (["height"], False)
    assert sex.stand_ins[0].auc.value == pytest.approx(roc_auc_score(frame.sex == "m", frame.height), abs=0.03)
    assert (age.stand_ins, age.is_feature, age.together.low < 0.5) == ((), True, True)


def test_in_regression_a_biased_group_is_weak_and_a_noisy_one_is_not():
    frame = people(3000)
    noise = np.random.default_rng(1).standard_normal(3000) * np.where(frame.plan == "a", 3, 1)
    frame = frame.assign(y=2 * frame.x + noise, p=2 * frame.x + (frame.plan == "c"))
    results = check(frame, protected="plan")
    assert weak(results) == ["plan = c"]
    assert "too high for" in render(results, {"md"}).files["summary.md"].decode()


def test_with_several_classes_a_group_is_weak_for_one_class_but_not_for_class_weights():
    frame = people()
    odds = np.column_stack([0 * frame.x, frame.x, frame.age / 20 - 3])
    y = (np.random.default_rng(1).random((len(frame), 1)) > softmax(odds, axis=1).cumsum(axis=1)[:, :2]).sum(axis=1)

    def with_last_class_raised(by):
        chances = softmax(odds + np.outer(by, [0, 0, 1]), axis=1)
        scores = {f"p_{k}": chances[:, k] for k in range(3)}
        return check(frame.assign(y=y, **scores), scores=list(scores), subgroups=["sex", "x"])

    assert weak(with_last_class_raised(frame.sex == "f")) == ["sex = f"]
    assert weak(with_last_class_raised(np.full(len(frame), 1.5))) == []


def test_rare_levels_are_pooled_unnamed_and_small_groups_earn_no_pass():
    frame = people(900).assign(origin=["heliotrope"] * 12 + ["common"] * 888)
    results = check(frame, protected=["origin", "sex"])
    report = render(results, {"html"}).files
    assert not any(b"heliotrope" in content for content in report.values())
    assert b"too few rows to compare" in report["report.html"]
    assert [(group.rows, group.selection_rate) for group in results.review.subgroups.groups if not group.level] == [
        (12, None)
    ]
