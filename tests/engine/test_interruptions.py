import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import contents

RUN = ["run", "table.csv", "--target", "y", "--effort", "quick"]
SIGNAL_MIDWAY = """
import itertools, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts a background job with it ignored.
from auditkit.cli import main
from auditkit.engine.helped import Helped
count, fit = itertools.count(), Helped.fit
def fit_or_signal(self, job):
    if next(count) == 70:
        os.kill(os.getpid(), int(sys.argv[1]))
    return fit(self, job)
Helped.fit = fit_or_signal
main(sys.argv[2:])
"""


@pytest.fixture(autouse=True)
def _own_cache(report, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    shutil.copy(report / "table.csv", tmp_path)


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), pytest.param(signal.SIGKILL, -signal.SIGKILL, marks=pytest.mark.slow)]
)
def test_a_stopped_run_writes_nothing_and_the_next_resumes_to_the_same_bytes(cli, report, sent, status):
    ran = subprocess.run([sys.executable, "-c", SIGNAL_MIDWAY, str(int(sent)), *RUN], capture_output=True, text=True)
    assert (ran.returncode, "Traceback" in ran.stderr, Path("audit").exists()) == (status, False, False)
    assert cli(*RUN).status == 0
    assert contents("audit") == contents(report / "audit")
    made, recalled = map(int, re.findall(r"\d+", Path("audit/audit.log").read_text().splitlines()[-1]))
    assert made > 0 and recalled > 60


@pytest.mark.slow
def test_two_runs_at_once_share_a_cache_and_a_folder(report):
    runs = [subprocess.Popen([sys.executable, "-m", "auditkit", *RUN], stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert contents("audit") == contents(report / "audit")
    assert sorted(os.listdir("audit")) == sorted(os.listdir(report / "audit"))
