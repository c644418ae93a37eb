"""The effects check, on models whose formula is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from auditkit.errors import InputError
from tests.checks.planted import Formula, with_true_scores
from tests.helpers import found, quick, raised, table


def effects_of(frame, estimator, **settings):
    results = quick(frame, estimator, only="effects", **settings)
    return results.review.effects, results


def driver(evidence, name):
    return next(entry for entry in evidence.drivers if entry.column == name)


def test_effects_are_the_terms_of_an_additive_model():
    def formula(X):
        return 3 * X.a**2 - 2 * X.b + X.colour.map({"red": 5, "green": 0, "blue": -1}).astype(float)

    evidence, _ = effects_of(table(2000, task="regression"), Formula(formula))
    assert {entry.column: entry.shape for entry in evidence.drivers} == {"a": "mixed", "b": "down", "colour": "levels"}
    for name, term, slack in (("a", lambda at: 3 * at**2, 0.8), ("b", lambda at: -2 * at, 0.15)):
        # The places are rounded, and the curve is centred.
        gaps = [point.effect.value - term(point.at) for point in driver(evidence, name).points]
        assert np.abs(gaps - np.median(gaps)).max() < slack
    levels = {point.level: point.effect.value for point in driver(evidence, "colour").points}
    assert levels["red"] - levels["blue"] == pytest.approx(6)
    assert not evidence.interactions


def test_a_local_effect_follows_related_columns_as_a_partial_dependence_would_not():
    """With b equal to a, the slope of a × b in a is a, which sums to a² / 2 (Apley and Zhu, 2020)."""
    frame = table(3000, task="regression", text=False)
    frame["b"] = frame.a + 0.01 * frame.b
    points = driver(effects_of(frame, Formula(lambda X: X.a * X.b))[0], "a").points
    gaps = [point.effect.value - point.at**2 / 2 for point in points]
    assert np.abs(gaps - np.median(gaps)).max() < 0.25


def test_the_band_covers_the_true_effect_where_rows_differ():
    """The slope of a × (1 + b) in a is 1 on average."""
    covered = []
    for seed in range(8):
        frame = table(1200, seed, "regression", text=False)
        effect = driver(effects_of(frame.assign(a=frame.a.round(1)), Formula(lambda X: X.a * (1 + X.b)), cv=2)[0], "a")
        span = effect.span
        assert 0 < span.size.margin < 0.3 * span.size.value
        covered.append(span.size.low <= effect.points[span.end].at - effect.points[span.start].at <= span.size.high)
    assert sum(covered) >= 7


def test_an_interactions_share_is_its_share_of_the_variance():
    frame = table(3000, task="regression", text=False)
    evidence, _ = effects_of(frame, Formula(lambda X: X.a * X.b + X.c + X.d), effort="thorough")
    [pair] = evidence.interactions
    assert set(pair.columns) == {"a", "b"}
    assert pair.share.value == pytest.approx(1 / 3, abs=0.06)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_logistic_regression_has_no_interaction(task):
    evidence, _ = effects_of(table(800, task=task, text=False), LogisticRegression())
    assert evidence.scale == "probability"
    assert evidence.drivers
    assert not evidence.interactions


def test_each_declared_direction_gets_its_verdict():
    def formula(X):
        dent = -3 * np.clip(X.b, 0, 0.6)
        return X.a + (X.b + dent) + 0.05 * X.c + (X.d + 0.2 * np.sin(10 * X.d))

    frame = table(3000, task="regression", text=False).assign(rare=lambda frame: (frame.index < 10) * 1.5)
    monotonic = {"a": "up", "b": "up", "c": "down", "d": "up", "e": "down", "f": "up", "rare": "up"}
    evidence, results = effects_of(frame, Formula(formula), monotonic=monotonic, drop="f")
    verdicts = {direction.column: direction.verdict for direction in evidence.directions}
    assert verdicts == {
        "a": "holds",
        "b": "broken",
        "c": "broken",
        "d": "mostly",
        "e": "holds",
        "f": "unused",
        "rare": "too_few",
    }
    assert [finding.columns for finding in raised(results, "effects.not_monotonic")] == [("b",), ("c",)]
    assert evidence.directions[1].reversal.size.value == pytest.approx(-1.2, abs=0.2)


@pytest.mark.parametrize("with_test", [False, True])
def test_a_fitted_model_is_judged_as_it_came_and_not_as_a_clone_would_be(with_test):
    frame = table(600, task="regression", text=False)
    model = LinearRegression().fit(frame.drop(columns="y").assign(f=-frame.f), frame.y)
    test = table(300, 1, "regression", text=False) if with_test else None
    evidence, results = effects_of(frame, model, monotonic={"f": "up"}, test=test)
    assert evidence.examined == "as_it_came"
    assert raised(results, "effects.not_monotonic")
    assert not found(effects_of(frame, LinearRegression(), monotonic={"f": "up"}, test=test)[1], "effects")


def test_altered_cells_come_in_the_form_that_the_model_takes():
    frame = table(600, task="regression", text=False)[["a", "y"]].assign(
        price=lambda frame: (frame.y * 100).map("${:,.2f}".format),
        count=lambda frame: (frame.a * 2).round().astype("int8"),
        size=pd.Categorical(["small", "large"] * 300, ["small", "large"], ordered=True),
    )

    def formula(X):
        assert X.dtypes.equals(frame.dtypes.drop("y"))
        return (
            X.price.str.replace("[$,]", "", regex=True).astype(float)
            + 500.0 * X["count"]
            + 500 * X["size"].cat.codes.astype(int)
        )

    evidence, _ = effects_of(frame, Formula(formula))
    assert {entry.column for entry in evidence.drivers} == {"price", "count", "size"}
    assert driver(evidence, "size").span.size.value == pytest.approx(500)


def test_a_model_that_refuses_altered_rows_is_not_tested():
    def formula(X):
        if not X.a.equals(X.twin):
            raise ValueError("secret row")
        return X.a

    frame = table(300, task="regression", text=False)
    evidence, results = effects_of(frame.assign(twin=frame.a), Formula(formula))
    assert evidence.status == "skipped"
    assert "secret" not in results.model_dump_json()


@pytest.mark.parametrize(
    ("task", "monotonic", "cause"),
    [
        ("binary", {"aa": "up"}, "monotonic"),
        ("binary", {"a": "rising"}, "'up' or 'down'"),
        ("binary", {"colour": "up"}, "no order"),
        ("binary", {"y": "up"}, "target"),
        ("multiclass", {"a": "up"}, "multiclass"),
    ],
)
def test_a_direction_that_cannot_be_judged_is_refused(task, monotonic, cause):
    with pytest.raises(InputError, match=cause):
        effects_of(table(task=task), None, monotonic=monotonic)


def test_scores_alone_leave_effects_untested():
    evidence, _ = effects_of(with_true_scores(300), None, scores="p")
    assert evidence.status == "skipped"
    assert evidence.applies
