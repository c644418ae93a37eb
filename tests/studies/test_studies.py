"""Each study reaches its right verdict, on a cut-down size."""

import io

import pandas as pd
import pytest

import auditkit
from tests.helpers import CHECKS, ROOT, done, found, raised, real
from tests.render.agreement import disagreements


def study(name, table=None, rows=None, **settings):
    if rows:
        table = {"arguments": {"rows": rows, "crm_matters": False} if "null" in name else {"rows": rows}}
    audit = auditkit.run(ROOT / "studies" / name, table, **{"effort": "quick", **settings})
    assert done(audit.results) == CHECKS
    assert disagreements(audit.results) == []
    return audit.results, audit


@pytest.mark.slow
def test_the_demo_has_something_to_say(cli):
    ran = cli("demo", "--effort", "quick", "--format", "md")
    assert (ran.status, "rests on mails_sent" in ran.out) == (0, True)


@pytest.mark.slow
def test_ecommerce_needs_the_crm_and_not_tuning():
    results, _ = study("ecommerce", rows=60_000)
    rounds = results.checks.feature_rounds
    assert [(f.code, f.facts["round"]) for f in found(results, "rounds")] == [("rounds.no_gain", "Derived ratios")]
    assert rounds.stages[2].gain.verdict == "better"
    assert (rounds.stages[0].goal, rounds.goal != "missed") == ("missed", True)
    assert results.checks.tuning_plateau.first_round_ceiling < 0.85
    assert rounds.from_features.value > 5 * rounds.from_tuning.value
    assert results.checks.pr_threshold.points[0].flagged.value == pytest.approx(0.15, abs=0.015)


@pytest.mark.slow
def test_ecommerce_null_cannot_reach_its_goal():
    results, _ = study("ecommerce_null", rows=20_000)
    assert "better" not in [stage.gain.verdict for stage in results.checks.feature_rounds.stages[1:]]
    assert results.model.name.startswith("Logistic")
    assert results.checks.tuning_plateau.verdict == "out_of_reach"


@pytest.mark.slow
def test_referrals_has_a_stable_top_five_and_a_tail_that_cannot_be_ranked():
    results, _ = study("referrals", rows=8000)
    ranking = results.checks.shap_stability
    drivers = {driver.name: driver for driver in ranking.drivers}
    assert (results.checks.noise_floor.verdict, results.checks.baseline.holdout_gap.verdict) == ("quiet", "none")
    assert set(ranking.top) == {"tenure_months", "net_worth", "financial_knowledge", "birth_year", "was_referred"}
    assert ranking.tuned_overlap >= 0.8 and not drivers["logins"].above_noise
    assert (drivers["birth_year"].direction, drivers["was_referred"].cross_check.agrees) == ("down", True)


def test_fraud_budget_compares_three_searches_of_eight_evaluations():
    results, _ = study("fraud_budget")
    tuning = results.checks.tuning_plateau
    searches = [tuning.searches[0], *(rival.search for rival in tuning.rivals)]
    assert [(search.method, len(search.trials)) for search in searches] == [("gp", 8), ("grid", 8), ("random", 8)]
    assert [rival.lead.verdict for rival in tuning.rivals] == ["none", "none"]
    assert results.headline.value > 0.88 and tuning.surrogate.parameter == "gamma"


@pytest.mark.slow
def test_online_shoppers_rests_on_the_page_values_family_read_from_sqlite(tmp_path):
    frame = pd.read_csv(real("online_shoppers/online_shoppers_intention.csv")).sample(3000, random_state=0)
    frame.to_sql("visits", f"sqlite:///{tmp_path / 'shop.db'}", index=False)
    results, _ = study("online_shoppers", tmp_path / "shop.db", tuning={"trials": 2})
    assert raised(results, "leakage")[0].columns == ("PageValues", "HasPageValue")
    assert results.checks.leakage_ablation.without_suspects.value - results.headline.constant < 0.04


@pytest.mark.slow
def test_secom_is_weak_and_worse_in_time_and_its_pipeline_scores_a_workbook(cli, tmp_path):
    results, audit = study("secom", real("secom/uci-secom.csv"), tuning={"trials": 2}, bootstrap=20)
    assert results.headline.value < 0.7 and results.headline.margin > 0.05
    assert found(results, "leakage.time")
    assert results.checks.shap_stability.verdict != "stable"
    assert len(results.checks.noise_floor.bootstrap.scores) == 20
    audit.write("audit", "md")
    pd.read_csv(real("secom/uci-secom.csv"))[-20:].to_excel("later.xlsx", index=False)
    assert pd.read_csv(io.StringIO(cli("predict", "audit", "later.xlsx").out)).score.between(0, 1).sum() == 20


@pytest.mark.slow
def test_credit_says_to_switch_and_compares_men_and_women():
    table = real("taiwan_default/default of credit card clients.xlsx")
    audit = auditkit.run(ROOT / "studies/credit", table, effort="quick", only="champion,subgroups,effects")
    review = audit.results.review
    assert (review.champion.decision, review.champion.at_threshold.cost.verdict) == ("switch", "better")
    assert [mark.status for mark in audit.results.marks] == ["met"]
    assert [group.level for group in review.subgroups.groups] == ["men", "women"]
    assert "SEX" not in audit.results.data.features and not raised(audit.results)
    assert "Yes, switch." in audit._repr_html_()
