"""What page one and summary.md tell someone with two minutes."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, cross_val_predict

from auditkit.display import text
from auditkit.render.output import render
from auditkit.results import AddedCheck, Sections
from tests.helpers import Page, leaky, quick, table
from tests.render.agreement import disagreements


def summary(results):
    return render(results, {"md"}).files["summary.md"].decode()


def numbers(pattern, words):
    return [float(found.replace(",", "")) for found in re.search(pattern, words).groups()]


def test_with_a_leak_open_the_score_and_the_counts_are_those_without_it():
    results = quick(leaky(900), LogisticRegression(), only="leakage_ablation,pr_threshold")
    honest = quick(leaky(900), LogisticRegression(), only="pr_threshold", drop=["late"])
    words = summary(results)
    assert "Do not go ahead yet" in words and "{" not in words
    assert numbers(r"score to quote: AUC ([\d.]+) without late", words) == [
        pytest.approx(honest.headline.value, abs=0.01)
    ]
    caught, missed = numbers(r"catches (\d+)\*\*, misses (\d+)", words)
    assert caught / (caught + missed) == pytest.approx(honest.checks.pr_threshold.points[0].recall.value, abs=0.02)


def test_the_counts_and_the_cost_are_those_of_the_threshold_in_use():
    frame = table(1000).assign(p=lambda rows: 1 / (1 + np.exp(-rows.a)))
    threshold = {"current": 0.7, "costs": {"false_positive": 10, "false_negative": 50}}
    words = summary(quick(frame, scores="p", threshold=threshold, only="pr_threshold"))
    flagged = frame.p >= 0.7
    missed = (~flagged & (frame.y == 1)).sum()
    false_alarms = (flagged & (frame.y == 0)).sum()
    assert numbers(r"misses (\d+) and raises (\d+) false", words) == [missed, false_alarms]
    assert numbers(r"errors come to \*\*([\d,]+)", words) == [pytest.approx(10 * false_alarms + 50 * missed, rel=0.005)]


def test_a_loss_reads_as_an_error_and_a_check_that_does_not_apply_is_no_failure():
    frame = table(600, task="regression", text=False).assign(y=lambda rows: 1000 * rows.y)
    folds = KFold(3, shuffle=True, random_state=0)
    results = quick(frame, Ridge(), cv=folds, scoring="neg_mean_absolute_error", goal=-20000)
    error = mean_absolute_error(frame.y, cross_val_predict(Ridge(), frame.drop(columns="y"), frame.y, cv=folds))
    words = summary(results)
    assert numbers(r"score to quote: average error ([\d,]+)", words) == [pytest.approx(error, rel=0.005)]
    assert "The goal** of 20,000 is met" in words and "decision line" not in words
    page = Page(render(results, {"html"}).files["report.html"].decode()).text
    assert "negative" not in page and text.point(results.headline) not in page


def test_what_was_left_out_accepted_or_not_tested_is_in_the_summary():
    accepted = [{"code": "goal.missed", "reason": "Agreed: it's a pilot."}]
    results = quick(table(), LogisticRegression(), drop=["f"], goal=0.99, accept=accepted, only="feature_rounds")
    words = summary(results)
    assert "**Left out of the model by the author:** f." in words and "Agreed: it's a pilot." in words
    assert "**Not tested.** Would more tuning help?" in words
    assert "&#" not in words and "](" not in words


def test_an_answer_that_leaves_its_table_is_noticed():
    results = quick(table(600), LogisticRegression(), only="pr_threshold")
    assert disagreements(results) == []
    section = results.checks.pr_threshold
    odd = section.model_copy(update={"answer": "It catches 12.345% of them."})
    added = AddedCheck(name="odd", title="Odd", question="Odd?", codes=())
    planted = results.model_copy(update={"review": Sections.model_validate({"odd": odd}), "added_checks": (added,)})
    assert disagreements(planted) == [("odd", 12.345)]


@pytest.mark.parametrize(("value", "shown"), [(1.4e-16, "0"), (3.2e-7, "0.00000032"), (4e12, "4,000,000,000,000")])
def test_no_number_is_written_with_an_exponent(value, shown):
    assert text.number(value) == shown
