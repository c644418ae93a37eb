"""An audit in which each fit that was timed before is a wait of that length: `TABLE FITS CORES`.

The imports, the order in which fits depend on each other, the work between them and the report are real. Other fits
are made, timed and added to the file FITS, which only this script writes.
"""

import contextlib
import pickle
import sys
import time
from pathlib import Path

from auditkit.cli import main
from auditkit.engine.job import Fit, Job
from auditkit.engine.local import Local

table, file, cores = sys.argv[1:]
made: dict[str, tuple[Fit, float]] = pickle.loads(Path(file).read_bytes()) if Path(file).exists() else {}
known = len(made)
real_fit = Local.fit


def fit_or_wait(self: Local, job: Job) -> Fit:
    key = job.key
    if key in made:
        time.sleep(made[key][1])
    else:
        start = time.thread_time()
        fit = real_fit(self, job)
        made[key] = fit, time.thread_time() - start
    return made[key][0]


Local.fit = fit_or_wait
with contextlib.suppress(SystemExit):
    main(["run", table, "--target", "y", "--no-cache", "--n-jobs", cores])
if len(made) > known:
    Path(file).write_bytes(pickle.dumps(made))
