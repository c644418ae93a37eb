"""Run a whole process, say what it cost, and keep the answer so that a benchmark can be resumed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    gigabytes: float
    """The peak of the largest process."""
    printed: str


def audit(table: Path, *options: str, python: Path = Path(sys.executable)) -> Command:
    return python, "-m", "auditkit", "run", table, "--target", "y", *options


def script(name: str, *arguments: str | Path, python: Path = Path(sys.executable)) -> Command:
    return python, "-m", f"benchmarks.speed.contenders.{name}", *arguments


def measure(command: Command, cores: int, cache: Path | None = None) -> Cost:
    """The process is held to `cores`, and its cache is empty unless one is given. Linux only."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The contenders can be imported from here, and no auditkit but the one installed beside the Python in use.
        (folder / "benchmarks").symlink_to(ROOT / "benchmarks")
        settings = {"AUDITKIT_CACHE": str(cache or folder / "cache"), "DO_NOT_TRACK": "1", "PYTHONPATH": name}
        with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                ["taskset", "-c", allowed, *command],
                cwd=folder,
                env=os.environ | settings,
                stdout=stdout,
                stderr=stderr,
            )
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            raise RuntimeError(f"{command} failed:\n{(folder / 'stderr').read_text()}")
        printed = (folder / "stdout").read_text()
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9, printed)


class Ledger:
    """Measurements by name, in a file of JSON lines. One that is there is not taken again."""

    def __init__(self, file: Path) -> None:
        self._file = file
        lines = file.read_text().splitlines() if file.exists() else []
        self._costs = {name: Cost(**cost) for name, cost in map(json.loads, lines)}

    def cost(self, name: str, take: Callable[[], Cost]) -> Cost:
        if name not in self._costs:
            self._costs[name] = take()
            with self._file.open("a") as lines:
                print(json.dumps([name, asdict(self._costs[name])]), file=lines)
        return self._costs[name]
