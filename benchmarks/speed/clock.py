"""Run a whole process with an empty cache, and say what it cost."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    gigabytes: float
    printed: str


def audit(*arguments: str | Path) -> Command:
    return sys.executable, "-m", "auditkit", "run", *arguments


def script(name: str, *arguments: str | Path, python: Path = Path(sys.executable)) -> Command:
    return python, "-m", f"benchmarks.speed.contenders.{name}", *arguments


def measure(command: Command, cores: int | None = None) -> Cost:
    """With `cores`, the process is held to that many. Linux only."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"AUDITKIT_CACHE": f"{folder}/cache", "DO_NOT_TRACK": "1", "PYTHONPATH": str(ROOT)}
        out, err = Path(folder, "stdout"), Path(folder, "stderr")
        with out.open("w") as stdout, err.open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                ["taskset", "-c", ",".join(map(str, allowed)), *command],
                cwd=folder, env=os.environ | settings, stdout=stdout, stderr=stderr,
            )  # fmt: skip
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            raise RuntimeError(f"{command} failed:\n{err.read_text()}")
        return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9, out.read_text())


def in_turns(commands: Sequence[Command], repeats: int) -> list[float]:
    """Median seconds. Taking turns spreads any slow spell of the machine over all the commands."""
    laps = [[measure(command).seconds for command in commands] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*laps, strict=True)]
