import os
import subprocess
import sys
from pathlib import Path

import pytest

import auditkit
from tests.helpers import ROOT, need, table

V1_PDF = ROOT / "tests/fixtures/audit-v1/report.pdf"
SMALL = "data: table.csv\ntarget: y\neffort: quick\n"
LINEAR = "model: sklearn.linear_model:LogisticRegression\n"
CODE = """
import sys
import auditkit
from sklearn.linear_model import LogisticRegression

def leave(*arguments):
    sys.exit()

class OnFit(LogisticRegression):
    fit = leave

class OnPredict(LogisticRegression):
    predict_proba = leave

class Splitter:
    split = get_n_splits = leave

class Noisy(LogisticRegression):
    def fit(self, X, y):
        print("fitting", file=sys.stderr)
        sys.stderr.close()
        return super().fit(X, y)

fine = lambda context: (auditkit.Evidence(answer="Yes."), [])
in_run = auditkit.Check(name="team", question="Fine?", run=leave)
in_figure = auditkit.Check(name="team", question="Fine?", run=fine, figures=[leave])
"""
RUN = ["run", "study.yml", "--n-jobs", "1", "--format", "md", "--fail-on", "warning"]


@pytest.fixture(autouse=True)
def _files(cli):
    table(150, text=False).to_csv("table.csv", index=False)
    Path("mine.py").write_text(CODE)
    Path("script.py").write_text("raise SystemExit(1)")


@pytest.mark.parametrize(
    "setting",
    [
        "model: script.py:make",
        "model: mine.py:leave",
        "model: mine.py:OnFit",
        "model: mine.py:OnPredict",
        "derive: mine.py:leave",
        "split: {splitter: 'mine.py:Splitter'}",
        "checks: [script.py:check]",
    ],
)
def test_code_that_exits_is_refused_and_passes_no_gate(cli, setting):
    Path("study.yml").write_text(SMALL + setting)
    ran = cli(*RUN)
    assert (ran.status, "sys.exit(" in ran.err, Path("audit").exists()) == (2, True, False)
    with pytest.raises(auditkit.InputError, match=r"sys\.exit"):
        auditkit.run("study.yml", n_jobs=1)


@pytest.mark.parametrize("check", ["in_run", "in_figure"])
def test_a_teams_check_that_exits_has_failed(cli, check):
    Path("study.yml").write_text(f"{SMALL}{LINEAR}only: team\nchecks: [mine.py:{check}]")
    assert cli(*RUN).status == 3
    assert "It raised SystemExit." in Path("audit/results.json").read_text()


@pytest.mark.parametrize("error", [KeyError, EOFError, BrokenPipeError, MemoryError, GeneratorExit])
def test_a_crash_does_not_read_as_a_tripped_gate(cli, monkeypatch, error):
    def crash(*_):
        raise error

    monkeypatch.setattr("auditkit.cli.run.load_study", crash)
    ran = cli(*RUN)
    assert (ran.status, error.__name__ in ran.err) == (2, True)


def in_shell(arguments, redirection="", stdout=subprocess.DEVNULL):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "auditkit", *map(str, arguments)]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("redirection", [">&- 2>&-", ">/dev/full 2>&1"])
def test_a_run_that_cannot_print_still_writes_its_report(redirection):
    need(Path("/dev/full").exists(), "/dev/full")
    Path("study.yml").write_text(f"{SMALL}model: mine.py:Noisy\nonly: shift")
    assert in_shell(RUN, redirection).returncode == 0
    assert Path("audit/summary.md").exists()


def test_output_that_is_in_no_file_fails_when_it_is_lost():
    need(Path("/dev/full").exists(), "/dev/full")
    full = in_shell(["diff", V1_PDF, V1_PDF], ">/dev/full")
    assert (full.returncode, "No space left" in full.stderr) == (2, True)
    reader, writer = os.pipe()
    os.close(reader)
    left = in_shell(["diff", V1_PDF, V1_PDF], stdout=writer)
    os.close(writer)
    assert (left.returncode, left.stderr) == (141, "")
