"""What changes when a table is too large for every step to use all of it, tried by lowering the limits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from auditkit.data.table import Split
from auditkit.models import builtin, kernel
from auditkit.render.output import render
from auditkit.study.effort import EFFORTS
from tests.helpers import found, quick, table


def fine_grained(rows):
    """A chequerboard, which only deep trees on many rows can learn."""
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, 2)), columns=["a", "b"])
    return frame.assign(y=np.sin(14 * frame.a) * np.sin(14 * frame.b))


def sample_of(monkeypatch, rows):
    monkeypatch.setattr(EFFORTS["quick"], "search_rows", rows)


def test_a_search_that_its_sample_misleads_does_not_say_stop(monkeypatch):
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda task, rows, seed: (builtin.boosting(rows, seed),))
    settings = {"tuning": {"space": {"max_depth": {"choices": [1, 2]}}}}
    assert quick(fine_grained(1500), **settings).checks.tuning_plateau.verdict == "stop"
    sample_of(monkeypatch, 100)
    results = quick(fine_grained(1500), **settings)
    assert (results.checks.tuning_plateau.verdict, results.checks.tuning_plateau.outgrown) == ("undecided", True)
    assert b"won on 100 rows" in render(results, {"html"}).files["report.html"]


def test_the_number_of_trees_is_found_on_all_the_rows(monkeypatch):
    settings = {"tuning": {"space": {"max_depth": {"choices": [4]}}, "trials": 2}}
    whole = quick(fine_grained(1500), **settings).checks.tuning_plateau.searches[0]
    sample_of(monkeypatch, 100)
    sampled = quick(fine_grained(1500), **settings).checks.tuning_plateau.searches[0]
    assert sampled.winner["n_estimators"] == pytest.approx(whole.winner["n_estimators"], rel=0.35)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_linear_model_scores_the_same_on_a_sparse_matrix(monkeypatch, task):
    frame = table(300, task=task).assign(a=lambda rows: 1e6 + 1e3 * rows.a.mask(rows.noise > 1))
    monkeypatch.setattr(builtin, "FOREST_TREES", 2)
    dense = quick(frame, tuning={"trials": 2})
    monkeypatch.setattr(builtin, "DENSE_CELLS", 0)
    sparse = quick(frame, tuning={"trials": 2})
    assert sparse.checks.baseline.ladder[1].score.value == pytest.approx(
        dense.checks.baseline.ladder[1].score.value, abs=1e-3
    )
    assert sparse.checks.shap_stability.exact


@pytest.mark.parametrize(("noise", "severity"), [(1.06, "note"), (1.3, "warning")])
def test_a_random_holdouts_gap_is_judged_by_its_size(monkeypatch, noise, severity):
    rng, held = np.random.default_rng(0), np.arange(30_000) >= 24_000
    monkeypatch.setattr(
        "auditkit.data.dataset.plan_holdout", lambda *_, **__: Split(np.flatnonzero(~held), np.flatnonzero(held))
    )
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: ())
    frame = pd.DataFrame({"a": rng.standard_normal(len(held))})
    frame["y"] = frame.a + rng.standard_normal(len(held)) * np.where(held, noise, 1)
    results = quick(frame, LinearRegression(), scoring="neg_mean_squared_error")
    assert [finding.severity for finding in found(results, "baseline.holdout_gap")] == [severity]


def test_curves_on_fewer_folds_say_so_and_have_wider_intervals(monkeypatch):
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: ())
    frame = table(1000, task="regression", text=False)
    monkeypatch.setattr(EFFORTS["quick"], "refit_work", 10)
    every = quick(frame, LinearRegression())
    monkeypatch.setattr(EFFORTS["quick"], "refit_work", 0)
    monkeypatch.setattr("auditkit.selection.budget.FEWEST_SCORED", 500)
    fewer = quick(frame, LinearRegression())
    assert [results.checks.baseline.curve_folds for results in (every, fewer)] == [None, 3]
    assert fewer.headline == every.headline
    assert fewer.checks.baseline.curve[-1].score.margin > every.checks.baseline.curve[-1].score.margin
    assert fewer.checks.feature_rounds.subsets[0].score.margin > every.checks.feature_rounds.subsets[0].score.margin
    assert render(fewer, {"html"}).files["report.html"].count(b"3 of the folds") == 2


def test_seeds_on_fewer_rows_say_so(monkeypatch):
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: ())
    frame = table(500, task="regression", text=False)
    assert quick(frame, LinearRegression(), only=["noise_floor"]).checks.noise_floor.seed_rows is None
    sample_of(monkeypatch, 100)
    results = quick(frame, LinearRegression(), only=["noise_floor"])
    assert b"cut to 100 training rows" in render(results, {"html"}).files["report.html"]


def test_the_curve_of_a_model_that_samples_its_rows_ends_at_the_sample(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_ROWS", 400)
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: (kernel.Kernel(space=kernel.SPACE),))
    frame = fine_grained(4000).assign(y=lambda rows: np.sin(4 * rows.a) * rows.b)
    results = quick(frame, only=["baseline"], tuning={"trials": 2})
    baseline = results.checks.baseline
    assert [point.rows for point in baseline.curve] == [100, 200, 400]
    assert baseline.more_rows.verdict == "better"
    assert b"at most 400 rows, so the curve ends there" in render(results, {"html"}).files["report.html"]
