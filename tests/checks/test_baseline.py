"""The ladder, the rows that the headline uses, and what the baseline check raises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC

from auditkit.models import kernel
from tests.checks.sections import alone, section, words
from tests.helpers import found, quick, raised, table


def ring(rows=600):
    """A round boundary, which a linear model misses and trees follow only roughly."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((rows, 8))).add_prefix("x")
    return frame.assign(y=((frame**2).sum(axis=1) + rng.standard_normal(rows) > 7.3).astype(int))


@pytest.fixture(scope="module")
def beaten():
    return alone("baseline", ring(), LogisticRegression())


def test_the_smooth_model_does_as_well_as_an_svm_and_better_than_trees(beaten):
    scores = {rung.name: rung.score.value for rung in beaten.checks.baseline.ladder}
    svm = cross_val_score(SVC(), ring().drop(columns="y"), ring().y, scoring="roc_auc").mean()
    assert scores["Kernel model"] > svm - 0.015 > scores["XGBoost"]


def test_a_model_that_is_clearly_beaten_gets_a_warning_that_agrees_with_the_table(beaten):
    [finding] = raised(beaten, "baseline.beaten")
    rung = next(rung for rung in beaten.checks.baseline.ladder if rung.name == "Kernel model")
    assert (finding.facts["model"], finding.estimates["gain"]) == (rung.name, rung.against_audited)


def test_given_scores_that_are_clearly_beaten_get_a_warning():
    results = alone("baseline", table(600).assign(p=lambda rows: rows.c), scores="p")
    assert raised(results, "baseline.beaten")
    assert words(section(results, "baseline").answer).startswith("Only partly")


def test_the_right_model_is_not_beaten_and_a_score_beyond_belief_is_questioned():
    results = alone("baseline", table(400, text=False), LogisticRegression(), plausible=[0.5, 0.6])
    assert [finding.code for finding in results.findings] == ["baseline.implausible"]


def test_shuffled_labels_are_blocked_and_their_ranking_is_not_stable():
    frame = table(300).assign(y=table(300, seed=1).y)
    results = quick(frame, only=["baseline", "shap_stability"])
    assert (results.verdict, results.findings[0].code) == ("blocked", "baseline.no_skill")
    assert results.checks.shap_stability.verdict == "no_signal"


def test_few_positives_are_too_few_to_judge():
    frame = table(300, text=False)
    results = alone("baseline", frame.assign(y=frame.a.rank() > 285), LogisticRegression())
    assert not results.headline.enough
    assert found(results, "baseline.too_few")


def test_a_loss_is_shown_as_a_positive_error():
    results = alone("baseline", table(300, task="regression", text=False), Ridge(), scoring="neg_mean_absolute_error")
    row = next(line for line in str(section(results, "baseline").body).splitlines() if "**audited**" in line)
    assert float(row.split("|")[2].split()[0]) == pytest.approx(-results.headline.value, abs=0.51)


def test_a_given_model_is_judged_on_every_row_unless_a_holdout_is_asked_for():
    frame = table(2000, text=False)
    every = alone("shift", frame, LogisticRegression()).headline
    fifth = alone("shift", frame, LogisticRegression(), split={"holdout": 0.2}).headline
    latest = alone("shift", frame, LogisticRegression(), split={"row_order": True}).headline
    assert (every.rows, fifth.rows, latest.rows) == (2000, 400, 400)
    assert every.margin < 0.65 * fifth.margin


def test_the_smooth_model_learns_from_a_bounded_sample_and_answers_in_chunks(monkeypatch):
    fitted = []
    fit_transform = kernel.Nystroem.fit_transform
    monkeypatch.setattr(kernel, "MOST_ROWS", 200)
    monkeypatch.setattr("auditkit.models.recipe.CHUNK_ROWS", 50)
    monkeypatch.setattr(kernel.Nystroem, "fit_transform", lambda own, X: fitted.append(len(X)) or fit_transform(own, X))
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: (kernel.Kernel(),))
    rung = alone("baseline", ring(), LogisticRegression()).checks.baseline.ladder[1]
    assert set(fitted) == {200}
    assert rung.score.value > 0.9


def test_the_headline_reaches_up_to_what_all_the_rows_would_give():
    rows = table(20_600, task="regression", text=False).assign(y=lambda rows: rows.a * rows.b + rows.c)
    sample = rows[:600]
    results = alone("baseline", sample, KNeighborsRegressor())
    fitted = KNeighborsRegressor().fit(sample.drop(columns="y"), sample.y)
    truth = fitted.score(rows[600:].drop(columns="y"), rows.y[600:])
    folds = results.checks.baseline.cross_validated
    assert (results.headline.value, results.headline.low) == (folds.value, folds.low)
    assert results.headline.high - folds.high == pytest.approx(0.02, abs=0.012)
    assert results.headline.low < truth < results.headline.high


def test_a_built_in_model_that_the_metric_cannot_score_is_left_out_and_named():
    frame = table(300, text=False)
    frame["y"] = np.random.default_rng(0).poisson(np.exp(1.5 * frame.a - 0.6))
    results = alone("baseline", frame, scoring="neg_mean_poisson_deviance", task="regression", tuning={"trials": 2})
    assert "Ridge regression" in results.checks.baseline.unscorable
    assert "cannot score" in words(section(results, "baseline").body)
