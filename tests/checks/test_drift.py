"""Scores that vary across the table, and columns that shift."""

from sklearn.linear_model import LogisticRegression

from tests.checks.sections import alone
from tests.helpers import found, raised, table

IN_ORDER = {"row_order": True, "holdout": 0}


def test_folds_that_differ_are_called_unstable_and_others_are_not():
    frame = table(1200, text=False)
    assert not alone("noise_floor", frame, LogisticRegression(), split=IN_ORDER).findings
    frame.loc[600:799, "y"] = 1 - frame.y[600:800]
    assert raised(alone("noise_floor", frame, LogisticRegression(), split=IN_ORDER), "noise.unstable")


def test_shift_is_judged_by_size():
    test = table(6000, 1, text=False)
    test = test.assign(noise=test.noise + 0.8, f=test.f + 0.1)
    results = alone("shift", table(6000, text=False), LogisticRegression(), test=test)
    assert [finding.columns for finding in found(results, "shift.found")] == [("noise",)]


def test_shift_is_tested_in_time_and_not_on_a_random_holdout():
    frame = table(2000, text=False)
    at_random = alone("shift", frame, LogisticRegression(), split={"holdout": 0.2}).review.shift
    assert (at_random.status, at_random.applies) == ("skipped", True)
    frame.loc[1600:, "noise"] += 2
    in_time = alone("shift", frame, LogisticRegression(), split={"row_order": True})
    assert [finding.columns for finding in found(in_time, "shift.found")] == [("noise",)]
