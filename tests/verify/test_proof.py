"""What `verify` takes from a report, and what it holds the report to."""

import functools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.naive_bayes import GaussianNB

import auditkit
from auditkit.checks.catalogue import EVIDENCE
from auditkit.errors import InputError
from auditkit.pipeline import Options, run_files
from auditkit.results.opening import open_audit
from auditkit.results.provenance import Origin
from auditkit.study import Study
from auditkit.study.file import load_study
from auditkit.verify.diff import diff, leaves
from auditkit.verify.reproduce import verify
from auditkit.verify.request import Request
from tests.helpers import ROOT, table

V1 = ROOT / "tests/fixtures/audit-v1"
STUDY = "data: table.csv\ntarget: y\nmodel: mine.py:make\n"
PART = STUDY + "only: calibration\n"
CODE = """
import auditkit
from matplotlib.figure import Figure
from sklearn.naive_bayes import GaussianNB
make = other = GaussianNB

def dots(evidence, results):
    axes = Figure().subplots()
    axes.plot([1, 2])
    return axes

fine = lambda _: (auditkit.Evidence(answer="Yes."), [])
team = auditkit.Check(name="team", question="Fine?", run=fine, figures=[dots])
"""


@pytest.fixture
def audited(cli):
    table(150, text=False)[["a", "b", "c", "y"]].to_csv("table.csv", index=False)
    Path("mine.py").write_text(CODE)

    def run(study, *flags, formats="md"):
        Path("study.yml").write_text(study)
        assert cli("run", ".", "--effort", "quick", "--n-jobs", 1, "--format", formats, *flags).status == 0
        return json.loads(Path("audit/results.json").read_text())

    return run


@pytest.fixture
def check(cli):
    def run(stored, *flags):
        Path("edited.json").write_text(json.dumps(stored))
        return cli("verify", "edited.json", "--n-jobs", 1, *flags)

    return run


def edited(stored, path):
    """A copy with one value changed, within its type."""
    if not path:
        match stored:
            case bool():
                return not stored
            case int() | float():
                return stored + 1
            case "2027-01-15":
                return "2027-01-16"
            case str():
                return stored + "x"
        return {"x": "x"} if stored == {} else ["x"]
    copy = stored.copy()
    copy[path[0]] = edited(stored[path[0]], path[1:])
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("with_study", [True, False])
def test_an_edit_of_any_field_is_noticed_or_listed_as_unproven(audited, with_study):
    about = "about: {owner: Sales}\naccept: [{code: calibration.off, reason: Ranks only}]\npass_marks: {score: 0.99}"
    stored = audited(STUDY + about)
    pointed = {"data": {"path": str(Path("table.csv").absolute())}, "model": f"{Path('mine.py').absolute()}:make"}
    request = Request(load_study(Path())[0]) if with_study else Request(pointed=pointed)

    @functools.cache
    def results_of(settings):
        return run_files(Study.model_validate_json(settings), Origin("study"), Options(n_jobs=1)).results

    def outcome(results):
        Path("edited.json").write_text(json.dumps(results))
        opened = open_audit(Path("edited.json"), EVIDENCE)
        return verify(opened, request, lambda study, _: results_of(study.model_dump_json()), whole_folder=False)

    assert outcome(stored).status == 0
    # The items of a list are alike, so the first stands for all.
    fields = [path for path, _ in leaves(stored) if not any(isinstance(key, int) and key for key in path)]
    fields = [path for path in fields if with_study or path[0] == "provenance"]
    unproven = set()
    for path in fields:
        try:
            answer = outcome(edited(stored, path))
        except InputError:
            continue
        if answer.status == 0:
            listed = [line.strip().partition(":")[0] for line in answer.lines]
            name = ".".join(map(str, path))
            assert any(f"{name}.".startswith(f"{entry}.") for entry in listed), name
            unproven.add(".".join(map(str, path[: 3 if path[1] == "study" else 2])).removeprefix("provenance."))
    # An acceptance that applies to a finding is also held in that finding, and an edit of it is noticed there.
    settings = set() if with_study else {"flags", "study.data", "study.about", "study.accept"}
    assert {"date", "command"} <= unproven <= {"date", "command", "machine"} | settings


@pytest.mark.parametrize(
    ("flags", "key"),
    [(["--confirmed", "a=Known"], "leakage"), (["--drop", "a"], "drop"), (["--only", "shift"], "only")],
)
def test_a_report_overrules_the_study_only_where_the_verifier_agrees(audited, check, flags, key):
    stored = audited(PART, *flags)
    ran = check(stored, "--study", ".")
    assert (ran.status, ran.out.splitlines()[0], f"--agree {key}" in ran.out) == (1, "Differs: study.", True)
    ran = check(stored, "--study", ".", "--agree", key)
    assert (ran.status, f"provenance.study.{key}:" in ran.out) == (0, True)
    assert check(stored, "--data", "table.csv", "--model", "mine.py:make").status == 0


def test_effort_is_the_authors_choice_only_where_the_study_leaves_it_open(audited, check):
    stored = audited(PART)
    assert 'provenance.study.effort: "quick"' in check(stored, "--study", ".").out
    Path("study.yml").write_text(PART + "effort: standard")
    assert check(stored, "--study", ".").status == 1


def test_agreeing_to_a_key_runs_no_code_that_the_report_names(audited, check):
    stored = audited(PART)
    Path("trap.py").write_text("open('sprung', 'w').close()")
    stored["provenance"]["study"] |= {"split": {"splitter": "trap.py:make"}, "derive": "trap.py:make"}
    assert [check(stored, "--study", ".", "--agree", key).status for key in ("split", "derive")] == [1, 2]
    assert not Path("sprung").exists()


def test_a_model_under_another_name_differs(audited, check):
    stored = audited(PART)
    stored["provenance"]["study"]["model"] = "mine.py:other"
    assert check(stored, "--study", ".").status == 1
    assert check(stored, "--data", "table.csv", "--model", "mine.py:make").status == 1


def test_a_folder_is_held_to_its_results(cli, audited):
    audited(PART, formats="pdf,md")
    verify_folder = functools.partial(cli, "verify", "audit", "--study", ".", "--n-jobs", 1)
    assert verify_folder().status == 0
    Path("audit/summary.md").write_text("Clear.")
    assert verify_folder().out.startswith("Differs: summary.md")
    shutil.copy(V1 / "report.pdf", "audit")
    assert verify_folder().out.startswith("Differs: report.pdf holds other results")
    alone = cli("verify", "audit/results.json", "--study", ".", "--n-jobs", 1)
    assert "Not checked, though beside it:\n  report.pdf" in alone.out


def test_another_machine_cannot_confirm_and_never_differs(audited, check):
    stored = audited(PART)
    stored["provenance"]["machine"]["processor"] = "another"
    assert check(stored, "--study", ".").status == 0
    stored["headline"]["value"] += 1e-15
    assert check(stored, "--study", ".").out.startswith("Could not confirm: this machine")


def test_a_teams_check_is_run_only_from_the_verifiers_study(audited, check):
    stored = audited(STUDY + "checks: mine.py:team\nonly: team")
    assert check(stored, "--study", ".").status == 0
    assert "give --study" in check(stored, "--data", "table.csv", "--model", "mine.py:make").out
    stored["added_checks"][0]["pictures"][0]["png"] = "AAAA"
    assert check(stored, "--study", ".").status == 1
    stored["provenance"]["machine"]["matplotlib"] = "3.0"
    assert check(stored, "--study", ".").status == 3


def test_a_champion_is_loaded_only_where_the_verifier_points(audited, check):
    for folder in ("old", "other"):
        Path(folder).mkdir()
        Path(folder, "mine.py").write_text(f"from sklearn.linear_model import LogisticRegression as make  # {folder}")
    stored = audited(STUDY + "champion: old/mine.py:make\nonly: champion")
    assert len(stored["provenance"]["code"]) == 2
    flags = ["--data", "table.csv", "--model", "mine.py:make"]
    assert "give --champion" in check(stored, *flags).out
    assert check(stored, *flags, "--champion", "old/mine.py:make").status == 0
    assert check(stored, *flags, "--champion", "other/mine.py:make").out.startswith("Differs: code.")
    assert check(stored, "--study", ".").status == 0


def test_a_check_that_was_passed_in_python_cannot_be_confirmed(audited, check):
    team = auditkit.Check(name="team", question="Fine?", run=lambda _: (auditkit.Evidence(answer="Yes."), []))
    audit = auditkit.audit(GaussianNB(), table(150, text=False), "y", checks=[team], only="team", n_jobs=1)
    ran = check(json.loads(audit.results.to_json()), "--data", "table.csv", "--model", "mine.py:make")
    assert (ran.status, "a team's check, which was passed in Python" in ran.out) == (3, True)


def test_a_report_of_the_first_release_opens_whole_and_cannot_be_confirmed(cli):
    assert cli("render", V1 / "report.pdf", "--format", "html", "--out", "again").status == 0
    opened = open_audit(V1 / "report.pdf", EVIDENCE)
    assert Path("again/results.json").read_text() == opened.stored and '"schema": 1' in opened.stored
    assert "shap.unstable" in Path("again/report.html").read_text()
    assert cli("diff", V1 / "report.pdf", "again").out == "No change.\n"

    request = Request(pointed={"data": {"path": str(V1 / "table.csv")}})
    moved = opened.results.model_copy(update={"title": "As this version would have it"})
    answer = verify(opened, request, lambda *_: moved, whole_folder=False)
    assert (answer.status, "  schema: 1 → 2" in answer.lines) == (3, True)
    refused = replace(request, pointed={"data": {"path": "absent.csv"}})
    answer = verify(opened, refused, lambda study, origin: run_files(study, origin, Options()), whole_folder=False)
    assert answer.status == 3


def test_diff_settles_neither_an_unpaired_move_nor_a_finding_that_was_not_looked_for(audited):
    old = open_audit(V1 / "report.pdf", EVIDENCE).results
    audited(PART)
    said = diff(old, open_audit(Path("audit"), EVIDENCE).results)
    assert "too close to call unpaired" in said and "--champion" in said and "within noise" not in said
    assert "not tested again: warning shap.unstable" in said


@pytest.mark.parametrize("command", [["render", "edited.json"], ["diff", "edited.json", V1 / "report.pdf"]])
def test_results_that_do_not_fit_together_end_in_a_message(cli, command):
    stored = json.loads(open_audit(V1 / "report.pdf", EVIDENCE).stored)
    stored["checks"]["pr_threshold"]["points"] = []
    Path("edited.json").write_text(json.dumps(stored))
    ran = cli(*command)
    assert (ran.status, len(ran.err.splitlines()), "edited.json" in ran.err) == (2, 1, True)
