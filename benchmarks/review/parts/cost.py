"""The CPU time that errors, segments, effects and robustness add to a whole audit, with its HTML and PDF."""

import resource
import subprocess
import sys
import tempfile

from auditkit.checks.catalogue import CHECKS
from benchmarks.review.parts.honest import SECTIONS
from benchmarks.runner import Resumable
from benchmarks.verdicts import real
from benchmarks.verdicts.tables import table

TABLES = ("telco_plain", "ames")
RUNS_PER_REPEAT = 30


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_run(name: str, with_sections: bool, repeat: int) -> float:
    entry = next(entry for entry in real.catalog() if entry["name"] == name)
    only = ",".join(check.name for check in CHECKS if with_sections or check.name not in SECTIONS)
    command = [sys.executable, "-m", "auditkit", "run", str(real.FOLDER / entry["file"]), "--target", entry["target"]]
    start = _children_seconds()
    with tempfile.TemporaryDirectory() as out:
        options = ["--only", only, "--out", out, "--no-cache", "--n-jobs", "1"]
        subprocess.run([*command, *options], check=True, capture_output=True)
    return _children_seconds() - start


def report(runner: Resumable) -> str:
    if not real.FOLDER.is_dir():
        return "Skipped: the real tables are not beside this repository.\n"
    repeats = max(runner.runs // RUNS_PER_REPEAT, 1)
    rows = []
    for name in TABLES:
        seconds = runner.map(cost_run, [(name, side, repeat) for repeat in range(repeats) for side in (False, True)])
        without = min(seconds[::2])
        with_them = min(seconds[1::2])
        rows.append([name, f"{without:.1f} s", f"{with_them:.1f} s", f"{with_them / without - 1:.0%}"])
    return table(["Table", "Without", "With", "Added"], rows)
