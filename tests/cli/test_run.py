import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from auditkit.engine import local
from auditkit.helpers import HELPERS
from auditkit.study.file import load_study
from tests.helpers import CHECKS, ROOT, contents, leaky, real, table


@pytest.mark.slow
def test_online_shoppers_rests_on_page_values(cli):
    ran = cli("run", real("online_shoppers/online_shoppers_intention.csv"), "--target", "Revenue")
    stored = json.loads(Path("audit/results.json").read_text())
    assert (ran.status, stored["schema"], stored["verdict"]) == (0, 2, "questions")
    assert (stored["data"]["rows"], stored["data"]["task"], stored["data"]["positive"]) == (12330, "binary", "True")
    assert {name: check["status"] for name, check in stored["checks"].items()} == dict.fromkeys(CHECKS, "done")
    assert stored["headline"]["low"] < 0.93 < stored["headline"]["high"]
    # Five-fold cross-validation of small boosted trees gives 0.784; this is on the holdout, with its own noise.
    honest = stored["checks"]["leakage_ablation"]["without_suspects"]
    assert 0.75 < honest["low"] < 0.784 < honest["high"] < 0.83
    assert "rests on PageValues" in ran.out and "positive label 'True'" in ran.err
    assert max(map(len, contents("audit"))) < 2_000_000


@pytest.mark.slow
def test_bytes_do_not_depend_on_cores_cache_folder_or_time_zone(report, tmp_path):
    shutil.copy(report / "table.csv", tmp_path)
    command = [sys.executable, "-m", "auditkit", "run", "table.csv", "--target", "y", "--effort", "quick"]
    for out, zone, flags in (
        ("a", "Asia/Tokyo", ["--n-jobs", "1", "--no-cache"]),
        ("b/c", "America/Lima", []),
        ("d", "UTC", ["--n-jobs", "24", "--no-cache"]),
    ):
        environment = {**os.environ, "TZ": zone, "PYTHONHASHSEED": str(len(out))}
        subprocess.run([*command, "--out", out, *flags], cwd=tmp_path, env=environment, check=True, capture_output=True)
        assert contents(tmp_path / out) == contents(report / "audit")
    assert (tmp_path / "b/c/audit.log").read_text().splitlines()[-1].startswith("0 fits made")


def imports_of(folder, *arguments):
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); from auditkit.cli import main; main()"
    ran = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    return ran.returncode, {"sklearn", "xgboost", "pandas", "optuna", "shap"} & set(ran.stdout.split())


def test_render_rebuilds_the_report_from_the_results_alone(report, tmp_path):
    shutil.copy(report / "audit/results.json", tmp_path)
    assert imports_of(tmp_path, "render", "results.json") == (0, set())
    assert contents(tmp_path) == contents(report / "audit")


def test_help_and_a_mistake_in_the_study_import_no_learning_library(tmp_path):
    (tmp_path / "study.yml").write_text("target: y\ngoel: 3")
    assert imports_of(tmp_path, "--help") == (0, set())
    assert imports_of(tmp_path, "run", "study.yml") == (2, set())


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda rows: rows, ["nowhere.csv", "--target", "y"], "nowhere.csv does not exist"),
        (lambda rows: rows, ["table.csv", "--target", "colur"], "Did you mean 'colour'"),
        (lambda rows: rows.assign(y=1), ["table.csv", "--target", "y"], "one class only"),
        (lambda rows: rows[:12], ["table.csv", "--target", "y"], "Too few rows: 12"),
        (lambda rows: rows, ["table.csv"], "--target"),
        (lambda rows: rows, ["table.csv", "--target", "y", "--format", "docx"], "not a format"),
        (lambda rows: rows, ["table.csv", "--target", "y", "--effort", "huge"], "thorough"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_leaves_the_earlier_report(cli, report, change, arguments, message):
    shutil.copytree(report / "audit", "audit")
    change(table()).to_csv("table.csv", index=False)
    ran = cli("run", *arguments)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert message in ran.err
    assert contents("audit") == contents(report / "audit")


def test_a_check_that_crashes_leaves_the_others_and_exits_3(audit_file, monkeypatch):
    monkeypatch.setattr("auditkit.checks.noise_floor.run.spread_limits", lambda count: 1 / 0)
    ran, stored = audit_file(table(400), formats="html")
    assert (ran.status, stored["verdict"], "Traceback" in ran.err) == (3, "incomplete", False)
    assert [name for name, check in stored["checks"].items() if check["status"] != "done"] == ["noise_floor"]
    assert "ZeroDivisionError" in Path("audit/report.html").read_text()


def test_without_pango_the_html_is_written_and_the_install_command_is_given(cli, tmp_path, monkeypatch):
    HELPERS.dismiss()  # They have imported the real one.
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('cannot load library libpango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    ran = cli("render", ROOT / "tests/fixtures/audit-v1/report.pdf", "--out", "again")
    assert (ran.status, "brew install pango" in ran.err, "advice" in ran.out) == (3, True, False)
    assert sorted(os.listdir("again")) == [".auditkit.sha256", "report.html", "results.json"]


def test_a_full_disk_leaves_the_earlier_report_whole(audit_file, report, monkeypatch):
    shutil.copytree(report / "audit", "audit")
    write = Path.write_bytes
    monkeypatch.setattr(
        Path, "write_bytes", lambda to, data: write(Path("/nowhere/x") if "summary" in to.name else to, data)
    )
    assert audit_file(table(300), "--scores", "a", "--only", "pr_threshold")[0].status == 2
    assert (contents("audit"), len(os.listdir("audit"))) == (contents(report / "audit"), 5)


def test_the_gate_trips_until_the_finding_is_accepted_and_nothing_is_refitted(cli, monkeypatch):
    leaky(400).to_csv("table.csv", index=False)
    study = "data: table.csv\ntarget: y\neffort: quick\n"
    Path("study.yml").write_text(study)
    assert [cli("run", ".", "--format", "md", "--fail-on", level).status for level in ("critical", "warning")] == [0, 1]

    monkeypatch.setattr(local, "perform", None)
    study += "title: New words\n"
    study += "accept: [{code: leakage.feature, columns: late, reason: Agreed with the board}]\n"
    Path("study.yml").write_text(study)
    assert cli("run", ".", "--format", "md", "--fail-on", "warning").status == 0
    assert "Agreed with the board" in Path("audit/summary.md").read_text()
    # Costs move the threshold, at which robustness and effects examine a model afresh.
    Path("study.yml").write_text(study + "threshold: {costs: {false_positive: 1, false_negative: 3}}")
    assert cli("run", ".", "--format", "md", "--only", ",".join(CHECKS)).status == 0
    Path("study.yml").write_text(study + "pass_marks: {score: 0.9999}")
    assert cli("run", ".", "--format", "md", "--fail-on", "critical").status == 1


def test_each_line_from_a_report_can_be_pasted_into_the_study(tmp_path):
    lines = ["leakage: {unavailable: [a]}", "leakage: {confirmed: {no: why}}", "leakage: {unavailable: [010]}"]
    (tmp_path / "study.yml").write_text("\n".join(["target: y", *lines]))
    assert load_study(tmp_path)[0].leakage.model_dump() == {"unavailable": ("a", "010"), "confirmed": {"no": "why"}}


def test_init_writes_a_study_that_runs_and_overwrites_nothing(cli):
    table(200).assign(y=lambda rows: rows.y.map({0: "no", 1: "yes"}), row=range(200)).to_csv(
        "my table.csv", index=False
    )
    assert cli("init", "my table.csv", "--target", "y", "--out", "deep/study.yml").status == 0
    assert "identifier row" in Path("deep/study.yml").read_text()
    assert cli("run", "deep", "--effort", "quick", "--format", "md", "--only", "baseline").status == 0
    assert cli("init", "my table.csv", "--target", "y", "--out", "deep/study.yml").status == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target: y\nsplit: {fold: 3}", "split: unknown key 'fold'. Did you mean 'folds'?"),
        ("target: y\ntarget: z", "line 2"),
        ("target: y\ntuning: {space: {max_depth: [1, 8]}}", "choices or two ends"),
        ("target: [", "not valid YAML"),
        ("target: y\neffort: Quick\ndate: 14/03/2027", "year-month-day"),
        ("data: table.csv", "target: this key is required"),
        ("target: y", "--data FILE"),
        ("target: y\ndata: table.csv\naccept: [{code: leakage.featur, reason: r}]", "Did you mean 'leakage.feature'"),
    ],
)
def test_a_faulty_study_is_refused(cli, text, message):
    table(50).to_csv("table.csv")
    Path("study.yml").write_text(text)
    ran = cli("run", "study.yml")
    assert (ran.status, message in ran.err) == (2, True)
