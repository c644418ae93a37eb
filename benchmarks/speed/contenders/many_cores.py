"""Estimate an audit's time on more cores than there are.

The audit runs on the first number of cores given, and each fit is timed. For each further number it is
replayed with every fit replaced by a wait of that length, so the order in which fits depend on each other, and all
the work between them, are real. A fit that only spare cores make is timed in a replay of its own beforehand.
Prints the seconds of the first run, of all its fits, and of each replay.
"""

import contextlib
import sys
import time

from auditkit.cli import main
from auditkit.engine.job import Fit, Job
from auditkit.engine.local import Local

made: dict[str, tuple[Fit, float]] = {}
real_fit = Local.fit


def fit_or_wait(self: Local, job: Job) -> Fit:
    key = job.key
    if key in made:
        time.sleep(made[key][1])
    else:
        start = time.thread_time()
        made[key] = real_fit(self, job), time.thread_time() - start
    return made[key][0]


def seconds(cores: str) -> float:
    start = time.perf_counter()
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(sys.stderr):
        main(["run", sys.argv[1], "--target", "y", "--no-cache", "--n-jobs", cores])
    return time.perf_counter() - start


if __name__ == "__main__":
    Local.fit = fit_or_wait
    first, *replays = sys.argv[2:]
    whole, fitting = seconds(first), sum(taken for _, taken in made.values())
    seconds(replays[-1])
    print(whole, fitting, *map(seconds, replays))
