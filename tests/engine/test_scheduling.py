"""The order of the work, and work that is shared."""

import threading
from dataclasses import replace
from functools import partial

import pytest
from xgboost import XGBClassifier

from auditkit.checks.leakage_ablation import rows
from auditkit.engine.pool import Pool
from auditkit.models.boosting import Boosting
from auditkit.selection.choice import Selection
from tests.helpers import quick, table

WAIT_SECONDS = 60


@pytest.fixture
def held_pool():
    """A pool whose one thread is busy until the event is set."""
    pool, busy, release = Pool(1, lambda: None), threading.Event(), threading.Event()
    pool.submit(lambda: (busy.set(), release.wait(WAIT_SECONDS)))
    busy.wait(WAIT_SECONDS)
    yield pool, release
    release.set()
    pool.close(wait=True)


def test_the_most_pressing_work_goes_first_and_equals_in_turn(held_pool):
    pool, release = held_pool
    done = []
    futures = [pool.submit(partial(done.append, name), rank) for name, rank in zip("abcd", (1, 5, 1, 9), strict=True)]
    release.set()
    for future in futures:
        future.result(WAIT_SECONDS)
    assert done == list("dbac")


def test_closing_cancels_what_has_not_started(held_pool):
    pool, _ = held_pool
    waiting = pool.submit(int)
    pool.close(wait=False)
    assert waiting.cancelled()


def test_a_long_fit_goes_before_a_short_one_unless_that_is_awaited(jobs_of):
    short, long = (jobs_of(XGBClassifier(n_estimators=trees))[0] for trees in (10, 500))
    assert short.priority < long.priority < replace(short, urgent=True).priority


def test_the_model_behind_the_headline_is_fitted_once(monkeypatch):
    sizes = []
    fit = Boosting.fit
    monkeypatch.setattr(Boosting, "fit", lambda recipe, train: sizes.append(len(train.rows)) or fit(recipe, train))
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: (Boosting(name="XGBoost"),) * 2)
    monkeypatch.setattr(Selection, "_simplest_first", lambda selection: list(selection.ladder))
    results = quick(table(1500), only=["effects", "robustness"])
    assert results.review.robustness.examined == "final"
    assert sizes.count(results.data.split.training_rows) == 1


def test_the_search_between_rows_does_not_wait_for_the_selection(monkeypatch):
    searched = threading.Event()
    in_time = []
    entities, choose = rows.entities, Selection._simplest_first
    monkeypatch.setattr(rows, "entities", lambda *arguments: searched.set() or entities(*arguments))
    monkeypatch.setattr(
        Selection, "_simplest_first", lambda selection: in_time.append(searched.wait(WAIT_SECONDS)) or choose(selection)
    )
    quick(table(300), only=["leakage_ablation"], tuning={"trials": 2})
    assert in_time == [True]


def test_checks_that_take_turns_give_the_same_results(monkeypatch):
    together = quick(table(300), XGBClassifier(n_estimators=5), tuning={"trials": 2})
    monkeypatch.setattr("auditkit.checks.battery.CROWDED_ROWS", 0)
    assert quick(table(300), XGBClassifier(n_estimators=5), tuning={"trials": 2}) == together
