"""Each kind of fault is planted by the benchmark's own generators: this is its quick, seeded cut."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold

from benchmarks.verdicts import real as real_tables
from benchmarks.verdicts.faults import FAULTS, Planted
from benchmarks.verdicts.leaks import clean_run, leakage_findings, names_it
from benchmarks.verdicts.worlds import World
from tests.helpers import found, leaky, quick, raised, real, table


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("kind", FAULTS)
def test_a_planted_fault_is_named_with_the_score_with_and_without_it(kind, task):
    world = World(5, task, columns=8)
    # At full strength almost no test row would be left to give the score without the copies.
    power = 0.5 if kind == "test rows copied" else 1.0
    planted = FAULTS[kind](world, world.draw(700, 0), power, np.random.default_rng(0))
    findings = leakage_findings(planted)
    assert names_it(planted, findings)
    naming = [finding for finding in findings if finding.code in planted.codes and finding.severity != "note"]
    assert all(finding.estimates["with"].value > finding.estimates["without"].value for finding in naming)


def test_clean_tables_are_not_accused():
    runs = [run for seed in range(20) if (run := clean_run("spread", seed))["kind"] == "spread"]
    assert len(runs) >= 15
    assert sum(bool(run["raised"]) for run in runs) <= 1
    assert not any(severity == "critical" for run in runs for *_, severity in run["raised"])


@pytest.mark.parametrize("kind", real_tables.SHOPPER_FAULTS)
def test_six_faults_in_online_shoppers_are_named(kind):
    real("online_shoppers")
    planted = real_tables.plant_in_shoppers(kind)
    assert names_it(planted, leakage_findings(planted))


def test_a_copy_of_the_target_blocks_and_a_strong_column_only_asks():
    assert quick(table().assign(late=lambda rows: rows.y * 3)).verdict == "blocked"
    assert quick(leaky()).verdict == "questions"


def test_the_line_in_the_report_settles_a_suspect():
    confirmed = quick(leaky(), leakage={"confirmed": {"late": "Measured at intake."}})
    assert [finding.facts["confirmed"] for finding in found(confirmed, "leakage")] == ["Measured at intake."]
    assert not raised(confirmed, "leakage")
    left_out = quick(leaky(), leakage={"unavailable": ["late"]}, derive=lambda rows: rows[[]].assign(made=rows.late**2))
    assert {"late", "made"}.isdisjoint(left_out.data.features)
    assert left_out.headline.value < 0.88


@pytest.mark.parametrize(
    ("made", "in_time", "kind"),
    [
        (lambda rows: rows.a * rows.b, False, None),
        (lambda rows: rows.a - rows.groupby("colour").a.transform("mean"), False, "other_rows"),
        (lambda rows: rows.groupby("colour").y.transform("mean"), False, "target"),
        (lambda rows: rows.y.shift(1).rolling(3).mean(), True, None),
        (lambda rows: rows.a.shift(-1), True, "other_rows"),
        (lambda rows: rows.y.expanding().mean(), True, "target"),
    ],
)
def test_a_derived_feature_may_look_back_in_time_and_nowhere_else(made, in_time, kind):
    settings = {"split": {"row_order": in_time}}
    planted = Planted(table(), (), settings=settings, derive=lambda rows: rows.assign(made=made(rows)))
    kinds = [finding.kind for finding in leakage_findings(planted) if finding.code == "leakage.preprocessing"]
    assert kinds == ([kind] if kind else [])


def test_a_derived_feature_is_traced_to_its_sources():
    results = quick(table(), derive=lambda rows: rows.assign(made=rows.a * (rows.colour == "red")))
    assert results.data.columns[-1].derived_from == ("a", "colour")


def test_copied_test_rows_are_left_out_of_the_headline():
    train, fresh = table(600), table(300, 1)
    mixed = quick(train, RandomForestClassifier(15), test=pd.concat([fresh, train[:130]]))
    assert mixed.verdict == "blocked"
    assert mixed.headline.value == pytest.approx(quick(train, RandomForestClassifier(15), test=fresh).headline.value)


def test_a_splitter_that_ignores_the_groups_is_critical():
    results = quick(table(), cv=KFold(4, shuffle=True, random_state=0), groups=np.arange(500) // 5)
    assert [(finding.code, finding.kind) for finding in raised(results, "leakage")] == [("leakage.groups", "split")]
    assert results.verdict == "blocked"


def test_an_identifier_that_the_users_model_leans_on_is_critical():
    frame = table(text=False).sort_values("y").assign(row_id=np.arange(500))
    [finding] = raised(quick(frame, RandomForestClassifier(10)), "leakage")
    assert (finding.code, finding.severity, finding.columns) == ("leakage.identifier", "critical", ("row_id",))
