import json
import os
import subprocess
import sys
from pathlib import Path

import distributed
import pytest

from auditkit.engine import cluster
from tests.helpers import contents

DASK = Path(sys.executable).with_name("dask")


@pytest.fixture
def dask(tmp_path):
    """A real scheduler and two workers on the loopback address: their address, and the workers' processes."""
    file = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    started = [subprocess.Popen([DASK, *command, *common], stderr=subprocess.DEVNULL) for command in commands]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield json.loads(file.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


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
    assert (ran.status, len(made) > 100, doomed.poll()) == (0, True, -9)
    assert contents("audit") == contents(report / "audit")
