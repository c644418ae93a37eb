"""Rounds of features, fewer columns, and the goal."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge

from tests.checks.sections import alone, section, words
from tests.helpers import found, quick, raised, table


def test_noise_columns_are_not_called_a_gain_and_real_ones_are():
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((600, 80))).add_prefix("n")
    rounds = [
        {"name": "first", "columns": [*"def"]},
        {"name": "idle", "columns": ["noise"]},
        {"name": "strong", "columns": [*"abc"]},
        {"name": "flood", "columns": list(noise)},
    ]
    frame = table(600, text=False).join(noise)
    results = alone("feature_rounds", frame, LogisticRegression(), rounds=rounds, goal=0.99, tuning={"trials": 2})
    rounds_named = {finding.code: finding.facts["round"] for finding in found(results, "rounds")}
    assert rounds_named == {"rounds.no_gain": "idle", "rounds.harmful": "flood"}
    assert raised(results, "goal.missed")


def test_fewer_columns_are_enough_only_if_they_can_lose_little():
    frame = table(1000, task="regression", text=False)
    two_drivers = frame.assign(y=frame.a + frame.b + table(1000, 1).noise)
    assert set(alone("feature_rounds", two_drivers, Ridge()).checks.feature_rounds.leading) >= {"a", "b"}
    unsure = alone("feature_rounds", table(150, text=False), LogisticRegression(), goal=0.75)
    assert unsure.checks.feature_rounds.subsets[-2].against_all.verdict == "none"
    assert unsure.checks.feature_rounds.enough is None
    assert found(unsure, "goal.too_close")


def test_a_real_gain_under_the_noise_floor_is_explained_beside_it():
    frame = table(1000, task="regression", text=False)
    frame["y"] = frame.a + 0.14 * frame.b + table(1000, 1).noise
    rounds = [{"name": "first", "columns": ["a"]}, {"name": "slight", "columns": ["b"]}]
    results = quick(frame[["a", "b", "y"]], Ridge(), rounds=rounds, only=["feature_rounds", "noise_floor"])
    gain = results.checks.feature_rounds.stages[1].gain
    assert gain.verdict == "better"
    assert gain.value < results.checks.noise_floor.smallest_difference
    assert "under the noise floor" in words(section(results, "feature_rounds").body)
