"""A team's own checks, and a part of the battery."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import auditkit
from auditkit import Check, Evidence, Finding
from auditkit.checks.catalogue import CHECKS, CUTOFFS
from auditkit.stats.cutoffs import SHARED
from tests.helpers import ROOT, Page, quick, table

EXAMPLE = re.search(r"```py\n(.*?)```", (ROOT / "docs/own-checks.md").read_text("utf-8"), re.S)[1]
QUIET = Check(name="quiet", question="Is all well?", run=lambda context: (Evidence(answer="Yes."), []))


def own(*checks, **settings):
    settings = {"only": [check.name for check in checks], "cache": False, "n_jobs": 1, **settings}
    return auditkit.audit(LogisticRegression(), table(200, text=False), "y", checks=checks, **settings)


@pytest.mark.parametrize(("emptied", "status"), [(0, 0), (100, 1)])
def test_the_manuals_example_trips_the_gate_and_renders_without_its_code(cli, emptied, status):
    assert len(EXAMPLE.splitlines()) < 40
    frame = table(300)
    frame.loc[: emptied - 1, "b"] = None
    frame.to_csv("table.csv", index=False)
    Path("team.py").write_text(EXAMPLE)
    model = "sklearn.tree:DecisionTreeClassifier"
    Path("study.yml").write_text(f"{{data: table.csv, target: y, model: '{model}', checks: ['team.py:gaps']}}")
    assert cli("run", "study.yml", "--only", "gaps", "--fail-on", "warning", "--format", "html").status == status
    stored = json.loads(Path("audit/results.json").read_text())
    assert stored["review"]["gaps"]["empty_share"].get("b", 0) == pytest.approx(emptied / 300)
    assert stored["added_checks"][0]["cutoffs"]["most_gaps"]["value"] == 0.2

    Path("team.py").unlink()
    assert cli("render", "audit", "--out", "elsewhere", "--format", "html").status == 0
    page = Path("elsewhere/report.html").read_text("utf-8")
    assert page == Path("audit/report.html").read_text("utf-8")
    assert "Are the features filled in?" in Page(page).text
    assert ("Many cells are empty in b." in Page(page).text) == bool(emptied)


def test_a_checks_figure_and_words_travel_as_data(tmp_path):
    def bars(evidence, results):
        """Two {{ 7*7 }} bars."""
        axes = Figure().subplots()
        axes.bar(["a", "b"], [1, 2])
        return axes

    own(replace(QUIET, figures=[bars], question="<b>{{ 7*7 }}</b>")).write(tmp_path, "html")
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert "Two {{ 7*7 }} bars." in page.text and "<b>{{ 7*7 }}</b>" in page.text
    assert "img" in page.tags and "b" not in page.tags


@pytest.mark.parametrize(
    "fault",
    [
        {"run": lambda context: 1 / 0},
        {"run": lambda context: Evidence()},
        {"run": lambda context: (Evidence(), [Finding(code="not.declared", severity="note")])},
        {"applies": lambda context: False},
        {"figures": [lambda evidence, results: None]},
    ],
)
def test_a_faulty_check_is_never_dropped_in_silence(fault):
    results = own(replace(QUIET, **fault)).results
    assert (results.review.quiet.status, results.verdict) == ("failed", "incomplete")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"name": "baseline"}, "Two checks have the name"),
        ({"name": "My check"}, "lower-case"),
        ({"codes": ["leakage.feature"]}, "Two checks have the code"),
        ({"cutoffs": auditkit.Cutoffs}, "must be an instance"),
        ({"codes": "quiet.loud"}, "must be a list"),
    ],
)
def test_a_check_that_would_clash_is_refused(fault, message):
    with pytest.raises(auditkit.InputError, match=message):
        own(replace(QUIET, **fault))


def test_a_check_may_find_that_it_cannot_look():
    section = own(replace(QUIET, run=lambda context: auditkit.not_tested("No dates."))).results.review.quiet
    assert (section.status, section.applies, section.reason) == ("skipped", True, "No dates.")


def test_no_two_built_in_checks_give_a_cutoff_one_name():
    names = [name for declared in (SHARED, *(check.cutoffs for check in CHECKS)) for name, _ in declared]
    assert sorted(names) == sorted(CUTOFFS)


def test_a_teams_finding_can_be_accepted():
    finding = Finding(code="quiet.loud", severity="warning")
    loud = replace(QUIET, codes=["quiet.loud"], run=lambda context: (Evidence(), [finding]))
    assert own(loud).verdict == "questions"
    assert own(loud, accept=[{"code": "quiet.loud", "reason": "Known."}]).findings[0].accepted


def test_a_part_fits_only_what_it_needs_and_is_never_clear(caplog):
    caplog.set_level("INFO", "auditkit")
    results = quick(table(600, text=False), LogisticRegression(), only="calibration")
    assert [name for name, section in results.sections.items() if section.status == "done"] == ["calibration"]
    assert (results.verdict, results.findings) == ("incomplete", ())
    # The model and the constant guess on five folds, and trial fits; the ladder alone would add 25.
    assert int(re.search(r"(\d+) fits made", caplog.text)[1]) < 15


def test_a_misspelt_part_is_refused():
    with pytest.raises(auditkit.InputError, match="Choose from baseline, "):
        quick(table(), only="basline")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sections/baseline.qmd.j2", "checks/baseline/section.qmd.j2"),
        ("findings/goal.missed.j2", "checks/feature_rounds/goal.missed.j2"),
        ("findings/marks.missed.j2", "marks/marks.missed.j2"),
        ("sections/not_run.qmd.j2", "parts/not_run.qmd.j2"),
    ],
)
def test_a_template_at_a_path_that_has_moved_is_refused_with_the_new_one(cli, old, new):
    Path("ours", old).parent.mkdir(parents=True)
    Path("ours", old).write_text("Ours")
    ran = cli("render", ROOT / "tests/fixtures/results-v1.json", "--out", "out", "--templates", "ours")
    assert (ran.status, new in ran.err) == (2, True)
