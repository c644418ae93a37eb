"""When tuning should stop, go on, or give up on the goal."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor

from auditkit.models import builtin, kernel
from tests.checks.sections import alone, section, words
from tests.checks.test_baseline import ring
from tests.helpers import found, raised, table

PLAIN = table(400, text=False)


@pytest.fixture(autouse=True)
def _short_ladder(monkeypatch):
    """The trees take most of the time, and play no part here."""

    def without_trees(task, rows, seed):
        return builtin.ladder(task, rows, seed)[0], kernel.Kernel()

    monkeypatch.setattr("auditkit.selection.choice.ladder", without_trees)


def tuned(frame, estimator, **settings):
    return alone("tuning_plateau", frame, estimator, **settings)


def test_a_model_with_nothing_to_gain_is_told_to_stop_and_a_far_goal_is_out_of_reach():
    assert not tuned(PLAIN, LogisticRegression()).findings
    assert found(tuned(PLAIN, LogisticRegression(), goal=0.99), "tuning.out_of_reach")


def test_a_goal_that_another_kind_of_model_reaches_is_not_out_of_reach():
    results = tuned(ring(), LogisticRegression(), goal=0.9)
    assert (results.checks.tuning_plateau.verdict, results.checks.tuning_plateau.ahead) == ("stop", "Kernel model")
    assert words(section(results, "tuning_plateau").next_step).startswith("Try Kernel model")


def test_poor_settings_are_found_and_the_best_trial_is_the_tuned_score():
    results = tuned(PLAIN, KNeighborsClassifier(1))
    [search] = results.checks.tuning_plateau.searches
    assert raised(results, "tuning.gain")
    assert max(trial.value for trial in search.trials) == pytest.approx(search.tuned.value)
    assert search.start == pytest.approx(search.default.value)


def test_a_search_cut_short_is_undecided():
    assert found(tuned(PLAIN, LogisticRegression(), tuning={"trials": 3}), "tuning.undecided")


def test_a_search_that_still_climbs_is_told_to_go_on_and_its_ceiling_is_possible():
    frame = table(600, task="regression", text=False).assign(y=lambda rows: rows.a + rows.b)
    grid = {"method": "grid", "trials": 8, "space": {"max_leaf_nodes": {"choices": [2, 3, 4, 5, 6, 7, 8, 60]}}}
    results = tuned(frame, DecisionTreeRegressor(max_leaf_nodes=2), tuning=grid)
    assert found(results, "tuning.go_on")
    assert results.checks.tuning_plateau.ceiling <= 1
