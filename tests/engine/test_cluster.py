import json
import os
import subprocess
import sys

import distributed
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from auditkit import InputError
from auditkit.engine import cluster
from auditkit.engine.core import Engine
from tests.helpers import contents

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def in_process():
    """A scheduler and one worker inside this process."""
    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as started:
        yield started


def test_a_worker_has_the_callers_settings(in_process, jobs_of):
    jobs = jobs_of(make_pipeline(StandardScaler(), FunctionTransformer(lambda X: X[["a"]]), LogisticRegression()))
    with sklearn.config_context(transform_output="pandas"), Engine(scheduler=in_process.scheduler_address) as engine:
        assert engine.fits(jobs[:1])[0].score.std() > 0


def test_an_error_of_the_model_is_raised_and_not_retried(in_process, jobs_of, tmp_path):
    tries = tmp_path / "tries"

    def fail(X):
        with tries.open("a") as record:
            record.write("x")
        raise OSError("the model's own")

    jobs = jobs_of(make_pipeline(FunctionTransformer(fail), LogisticRegression()))
    with Engine(scheduler=in_process.scheduler_address) as engine, pytest.raises(OSError, match="model's own"):
        engine.fits(jobs[:1])
    assert tries.read_text() == "x"


def test_losing_the_last_worker_ends_the_audit_even_if_a_check_goes_on(in_process, jobs_of, monkeypatch):
    monkeypatch.setattr(cluster, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(cluster, "GRACE_SECONDS", 0.1)
    jobs = jobs_of(LogisticRegression())
    engine = Engine(cache=False, scheduler=in_process.scheduler_address)
    with pytest.raises(InputError, match="lost its last worker"), engine:
        engine.fits(jobs[:1])
        in_process.scale(0)
        in_process.sync(in_process._correct_state)
        assert engine.start(jobs)[-1].exception(timeout=60)


@pytest.fixture
def dask(tmp_path):
    """A real scheduler and two workers on the loopback address: their address, and the workers' processes."""
    file = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    started = [subprocess.Popen([*DASK, *command, *common], stderr=subprocess.DEVNULL) for command in commands]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield json.loads(file.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_even_when_a_worker_is_killed_midway(cli, report, dask, monkeypatch):
    """It dies at the worst moment: while it holds the only copy of some data."""
    (address, (doomed, _)), made, fit, scatter = dask, [], cluster.Cluster.fit, distributed.Client.scatter

    def send_and_kill(client, parts, **options):
        if len(made) < 60 or doomed.poll() is not None:
            return scatter(client, parts, **options)
        only = [worker for worker, pid in client.run(os.getpid).items() if pid == doomed.pid]
        futures = scatter(client, parts, workers=only, hash=False)
        doomed.kill()
        doomed.wait()
        return futures

    monkeypatch.setattr(distributed.Client, "scatter", send_and_kill)
    monkeypatch.setattr(cluster.Cluster, "fit", lambda self, job: made.append(job) or fit(self, job))
    ran = cli("run", report / "table.csv", "--target", "y", "--effort", "quick", "--no-cache", "--scheduler", address)
    assert (ran.status, len(made) > 80, doomed.poll()) == (0, True, -9)
    assert contents("audit") == contents(report / "audit")
