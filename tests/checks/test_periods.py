"""Decay in time, by running the periods check alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from auditkit.checks.periods.spans import spans_of
from auditkit.data.task import Task
from auditkit.render.output import render
from tests.helpers import quick, raised


def history(rows=6000, seed=0, risk=lambda x, day: 1.5 * x - 1):
    """Three years. The score p is right for as long as `risk` is left alone."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal(rows)
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 1095, rows), "D")
    return pd.DataFrame({"x": x, "day": day, "p": expit(1.5 * x - 1), "y": rng.random(rows) < expit(risk(x, day))})


def collapse(x, day):
    return np.where(day >= "2023-10-01", -0.7, 1.5 * x - 1)


def check(frame, **settings):
    return quick(frame, **{"scores": "p", "time": "day", "only": "periods", **settings})


def test_each_quarters_figures_match_a_plain_computation():
    frame = history().assign(p=lambda rows: rows.p ** (1 + (rows.day.dt.year - 2021) / 4))
    periods = check(frame).review.periods.periods
    quarters = [rows for _, rows in frame.groupby(frame.day.dt.to_period("Q"))]
    edges = [-np.inf, *quarters[0].p.quantile(np.arange(1, 10) / 10), np.inf]
    first = pd.cut(quarters[0].p, edges).value_counts(sort=False)
    assert [period.words for period in periods[-2:]] == ["2023 Q3", "2023 Q4"]
    for period, rows in zip(periods, quarters, strict=True):
        tenths = pd.cut(rows.p, edges).value_counts(sort=False)
        assert (period.rows, period.score.value) == (len(rows), pytest.approx(roc_auc_score(rows.y, rows.p)))
        assert (period.observed.value, period.predicted) == pytest.approx((rows.y.mean(), rows.p.mean()))
        assert period.psi == pytest.approx(entropy(first, tenths) + entropy(tenths, first))


@pytest.mark.parametrize("collapses", [False, True])
def test_a_fitted_model_decays_only_by_its_own_predictions(collapses):
    frame = (history(risk=collapse) if collapses else history()).drop(columns="p")
    train = frame[frame.day < "2022-07-01"]
    test = frame[frame.day >= "2022-07-01"]
    model = LogisticRegression().fit(train[["x"]], train.y)
    model.intercept_ += 1.5  # It has always been off, which its clones are not.
    results = quick(train, model, test=test, time="day", only="periods")
    assert sum(period.rows for period in results.review.periods.periods) == len(test)
    assert [finding.code for finding in raised(results)] == (["periods.decay"] if collapses else [])


def test_a_steady_score_holds_up():
    results = check(history())
    assert (raised(results), results.review.periods.conclusive) == ([], True)


def test_a_collapse_in_the_last_quarter_is_dated():
    results = check(history(risk=collapse))
    [finding] = raised(results)
    assert (finding.code, finding.kind, finding.columns) == ("periods.decay", "score", ("day",))
    assert b"Since 2023 Q4" in render(results, {"html"}).files["report.html"]


def test_a_model_is_followed_through_its_folds_and_its_holdout():
    results = quick(history(risk=collapse).drop(columns="p"), LogisticRegression(), time="day", only="periods")
    assert results.headline.basis == "holdout"
    assert results.review.periods.periods[0].first < "2022"
    assert raised(results)[0].facts["since"] == "2023 Q4"


def test_a_dip_that_has_passed_is_no_decay():
    dip = history(risk=lambda x, day: np.where((day >= "2023-01-01") & (day < "2023-07-01"), -0.7, 1.5 * x - 1))
    assert not raised(check(dip))


def test_an_outcome_that_drifts_from_the_forecast_is_a_decay_though_the_ranking_holds():
    [finding] = raised(check(history(risk=lambda x, day: 1.5 * x - 1 + (day >= "2023-01-01"))))
    assert (finding.kind, finding.facts["since"]) == ("bias", "2023 Q1")


def test_one_class_that_drifts_is_named():
    frame = history()
    odds = np.column_stack([0 * frame.x, frame.x, -frame.x - 1])
    truth = softmax(odds + np.outer(frame.day >= "2023-01-01", [0, 0, -1]), axis=1)
    y = (np.random.default_rng(1).random((len(frame), 1)) > truth.cumsum(axis=1)[:, :2]).sum(axis=1)
    scores = {f"p_{k}": chances for k, chances in enumerate(softmax(odds, axis=1).T)}
    results = check(frame.assign(y=y, **scores), scores=list(scores))
    assert (results.review.periods.bias.decays, results.review.periods.bias.of_class) == (True, "2")


def test_a_growing_error_in_regression_is_shown_as_an_error():
    frame = history(3000)
    noise = np.random.default_rng(1).standard_normal(3000) * np.where(frame.day >= "2023-07-01", 2, 1)
    results = check(frame.assign(p=frame.x, y=frame.x + noise), scoring="neg_mean_absolute_error")
    assert b"Since 2023 Q3 its average error has been 1." in render(results, {"html"}).files["report.html"]


def test_too_few_rows_earn_no_pass():
    assert check(history(150)).review.periods.applies
    assert not check(history(300, risk=lambda x, day: 0.4 * x)).review.periods.conclusive
    assert not check(history(300), time=None).review.periods.applies


@pytest.mark.parametrize(
    ("moments", "first", "last"),
    [
        (pd.date_range("2024-01-01", "2024-12-31", periods=4000), "2024-01", "2024-12"),
        (
            pd.date_range("2024-01-01", "2024-02-25", periods=4000),
            "2024-01-01 to 2024-01-07",
            "2024-02-19 to 2024-02-25",
        ),
        (pd.date_range("2024-01-01", "2024-01-01 11:59", periods=4000), "2024-01-01 00:00", "2024-01-01 11:00"),
        (pd.date_range("1901-01-01", periods=100, freq="YS").repeat(40), "1901 to 1905", "1996 to 2000"),
        (np.repeat([202311, 202312, 202401, 202402], 1000), "202311", "202402"),
        (np.linspace(0.123, 99.877, 4000), "0 to 5", "95 to 100"),
    ],
)
def test_periods_have_round_names_and_hold_every_row_once(moments, first, last):
    spans = spans_of(pd.Series(moments), np.arange(4000.0), Task("regression"))
    names = [span.first if span.first == span.last else f"{span.first} to {span.last}" for span in spans]
    assert (names[0], names[-1]) == (first, last)
    assert np.concatenate([span.rows for span in spans]).tolist() == list(range(4000))
