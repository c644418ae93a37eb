"""The robustness check, and the fit that it shares with the effects check."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import auditkit
from auditkit.data.column import Column
from auditkit.examination.altering import emptied, with_new_level
from auditkit.examination.inquiries import Examination
from auditkit.examination.stress import noisy_donors
from auditkit.render.document import Templates
from auditkit.render.output import render
from tests.checks.planted import Formula
from tests.helpers import found, quick, raised, table


def robustness_of(frame, estimator, **settings):
    results = quick(frame, estimator, only="robustness", **settings)
    return results.review.robustness, results


def trial(evidence, name, treatment):
    return next(entry for entry in evidence.trials if (entry.column, entry.treatment) == (name, treatment))


def pipeline(final, imputer=None, unknown="ignore"):
    encoder = OneHotEncoder(handle_unknown=unknown)
    return make_pipeline(make_column_transformer((encoder, ["colour"]), remainder=imputer or SimpleImputer()), final)


def test_the_cost_of_a_missing_input_is_what_the_users_own_calls_give():
    frame = table(1000)
    test = table(400, 1)
    model = pipeline(LogisticRegression()).fit(frame.drop(columns="y"), frame.y)
    evidence, results = robustness_of(frame, model, test=test, threshold=0.4)
    X = test.drop(columns="y")
    before = model.predict_proba(X)[:, 1]
    after = model.predict_proba(X.assign(a=np.nan))[:, 1]
    damage = trial(evidence, "a", "missing").damage
    assert evidence.examined == "as_it_came"
    assert damage.change.value == pytest.approx(roc_auc_score(test.y, after) - roc_auc_score(test.y, before))
    assert damage.flipped.value == pytest.approx(np.mean((before >= 0.4) != (after >= 0.4)))
    assert trial(evidence, "a", "missing").simple.change.value == pytest.approx(damage.change.value, abs=0.01)
    assert not found(results, "robustness")


def test_noise_is_a_tenth_of_a_normal_columns_spread_and_leaves_a_mass_at_zero_alone():
    rng = np.random.default_rng(0)
    rows = np.arange(4000)
    normal = 7 * rng.standard_normal(4000)
    assert np.std(normal[noisy_donors(Column.of(normal), rows, rng)] - normal) == pytest.approx(0.7, rel=0.06)
    sparse = np.where(rng.random(4000) < 0.8, 0, rng.lognormal(0, 2, 4000))
    assert np.mean(sparse[noisy_donors(Column.of(sparse), rows, rng)][sparse == 0] == 0) > 0.97


def test_a_model_that_reads_a_small_difference_is_fragile():
    frame = table(1500, task="regression", text=False)
    frame = pd.DataFrame({"before": frame.noise, "after": frame.noise + frame.a / 10, "y": frame.a + frame.b / 5})
    [finding] = raised(robustness_of(frame, LinearRegression())[1], "robustness.fragile")
    assert finding.kind == "noise"
    assert set(finding.columns) == {"before", "after"}


def test_filling_gaps_with_a_code_is_fragile():
    model = pipeline(LogisticRegression(), SimpleImputer(strategy="constant", fill_value=-999))
    [finding] = raised(robustness_of(table(800), model)[1], "robustness.fragile")
    assert finding.kind == "wild"
    assert "a" in finding.columns


def test_failing_on_a_new_level_is_a_note():
    frame = table(800, task="regression")
    frame["y"] += 30 * (frame.colour == "red")
    evidence, results = robustness_of(frame, pipeline(LinearRegression(), unknown="error"))
    [finding] = found(results, "robustness.fragile")
    assert (finding.severity, finding.kind, finding.columns) == ("note", "fails", ("colour",))
    assert trial(evidence, "colour", "unseen").damage is None
    assert trial(evidence, "colour", "unseen").simple is not None


def test_a_rare_class_is_kept_in_the_sample_without_bending_the_shares():
    frame = table(1000, text=False)
    test = table(20_000, 1, text=False)
    test = test[(test.y == 0) | (test.index < 1000)]
    model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(frame.drop(columns="y"), frame.y)
    evidence, _ = robustness_of(frame, model, test=test, threshold=0.5)
    X = test.drop(columns="y")
    assert evidence.rows < 700
    assert evidence.score.enough
    flipped = trial(evidence, "a", "missing").damage.flipped
    assert flipped.low < np.mean(model.predict(X) != model.predict(X.assign(a=np.nan))) < flipped.high


@pytest.mark.parametrize(
    "cells",
    [["a", "b"], [3, 127], [1.0, 2.0], pd.array([1, 2], "Int64"), pd.Categorical(["a", "b"]), pd.Categorical([1, 2])],
)
def test_a_new_level_and_a_gap_keep_the_kind_of_their_column(cells):
    values = pd.Series(cells, name="x")
    column = Column(values, values, True)
    rows = np.arange(2)
    new = with_new_level(column, rows).given
    assert new.dtype.name == values.dtype.name
    assert new.name == "x"
    assert not new.isin(values).any() and new.notna().all()
    assert emptied(column, rows).given.isna().all()


def test_effects_and_robustness_share_one_examination_which_is_cached(monkeypatch, tmp_path):
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path))
    asked = []
    answer = Examination.answer
    monkeypatch.setattr(Examination, "answer", lambda *arguments: asked.append(1) or answer(*arguments))
    first, again = (quick(table(text=False), LogisticRegression(), only="effects,robustness", cache=True) for _ in "12")
    assert len(asked) == 1
    assert first == again
    assert first.review.effects == quick(table(text=False), LogisticRegression(), only="effects").review.effects


def test_no_row_or_rare_level_travels_in_any_of_the_four_sections():
    frame = table(2500, task="regression")
    frame["a"] = 1000 * frame.a + np.random.default_rng(0).random(2500)
    frame.loc[:19, "colour"] = "Zelda"
    frame.loc[:19, "y"] += 500
    frame["y"] += np.where(frame.a > 900, 40, 0)
    model = Formula(lambda X: 50 + X.a / 100 + X.colour.map({"Zelda": 200, "red": 9}).fillna(0).astype(float))
    sections = "errors,segments,effects,robustness"
    results = auditkit.audit(model, frame, "y", only=sections, n_jobs=1, cache=False).results
    assert results.review.segments.segments
    assert [entry.column for entry in results.review.effects.drivers] == ["colour", "a"]
    stored = []
    for name in sections.split(","):
        json.loads(results.sections[name].model_dump_json(), parse_float=lambda text: stored.append(float(text)))
    cells = frame[["a", "y"]].to_numpy().ravel()
    assert not np.isin(np.float32(stored), np.float32(cells)).any()
    assert not any(b"Zelda" in content for content in render(results, {"qmd", "md"}).files.values())


def test_the_report_says_when_it_is_a_clone_that_was_treated():
    frame = table(400, text=False)
    model = LogisticRegression().fit(frame.drop(columns="y"), frame.y)
    results = quick(frame, model, only="effects,robustness")
    bodies = {entry.key: str(entry.body) for entry in Templates(results).review}
    assert "A clone of the fitted model" in bodies["robustness"]
    assert "as it came" in bodies["effects"]
