"""Each kind of fault is planted by the benchmark's own generators: this is its quick, seeded cut."""

import numpy as np
import pytest

from benchmarks.verdicts import real as real_tables
from benchmarks.verdicts.faults import FAULTS, Planted
from benchmarks.verdicts.leaks import audit, clean_run, names_it, raised
from benchmarks.verdicts.real import Host
from benchmarks.verdicts.worlds import World
from tests.helpers import real

TASKS = ["binary", "multiclass", "regression"]
KINDS = [kind for kind in FAULTS if kind not in ("frozen encoder", "one class given away")]
TWO_CLASSES_ONLY = ("a word in a text", "a date that is filled in", "drift, by a date", "splitter trains on the future")
"""A mark on half of the rows gives no other target away, and the last two do not depend on the task."""


def assert_named(kind, host):
    planted = FAULTS[kind](host, 1.0, np.random.default_rng(0))
    model = "built-in" if "derive" in planted.settings else "linear"
    planted.settings["effort"] = "quick"
    results = audit(planted, host.task, model, whole=False)
    assert names_it(planted, results)
    for finding in raised(results):
        if finding.code == planted.code and finding.facts.get("by") == "probe":
            assert finding.estimates["with"].value > finding.estimates["without"].value


def generated(task):
    return Host(World(5, task, columns=6).draw(500, 0).frame, task)


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_fault_is_named_with_the_score_with_and_without_it(kind):
    assert_named(kind, generated("binary"))


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS[1:])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in TWO_CLASSES_ONLY])
def test_it_is_named_in_the_other_tasks_too(kind, task):
    assert_named(kind, generated(task))


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["noisy copy", "revealing gaps", "difference", "test rows copied", "identifier", "nearly copied rows"]
)
def test_it_is_named_in_a_real_table(kind):
    real("online_shoppers")
    assert_named(kind, real_tables.sample("online_shoppers", 0, shuffled=True))


@pytest.mark.slow
def test_clean_tables_are_not_accused():
    runs = [run for seed in range(12) if (run := clean_run(seed))["kind"] == "No dominant driver"]
    assert len(runs) >= 8
    assert sum(bool(run["raised"]) for run in runs) <= 1
    assert not any(severity == "critical" for run in runs for *_, severity in run["raised"])


def documented(name):
    """The catalogue's entry, and the findings above a note."""
    real("catalog.json")
    entry, frame = real_tables.documented(name)
    return entry, raised(audit(Planted(frame, settings={"effort": "quick"}), entry["task"], "linear", whole=False))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bank_additional", "titanic3", "bankchurners", "ai4i2020", "bike_sharing"])
def test_documented_leaks_are_named(name):
    entry, findings = documented(name)
    assert set(entry["known_leaks"]) <= {column for finding in findings for column in finding.columns}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "code", "loose", "strict"),
    [("heart_1025", "leakage.duplicates", 1.0, 0.88), ("parkinsons", "leakage.groups", 0.95, 0.76)],
)
def test_documented_leaks_between_rows_are_measured(name, code, loose, strict):
    [finding] = [finding for finding in documented(name)[1] if finding.code == code]
    assert finding.estimates["with"].value == pytest.approx(loose, abs=0.02)
    assert finding.estimates["without"].low < strict < finding.estimates["without"].high


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wdbc", "mushroom", "penguins", "heart_303", "pima", "german_credit", "telco_plain"])
def test_honest_real_tables_get_nothing_critical(name):
    assert "critical" not in [finding.severity for finding in documented(name)[1]]
