"""The CPU time that champion, subgroups and periods add to a whole audit, with its HTML and PDF."""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

import auditkit
from auditkit.checks.catalogue import CHECKS
from auditkit.render.output import render
from benchmarks.review.given_scores import boosted, real_table, scored_table
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import table

SECTIONS = ("champion", "subgroups", "periods")
TABLE = "telco_plain"
REPEATS = 3


def seconds_run(only: str, repeat: int) -> tuple[float, float]:
    """Those of the audit, and those of the audit with its report."""
    features, y, _ = real_table(TABLE)
    days = np.random.default_rng(0).integers(0, 1095, len(y))
    frame = features.assign(old=scored_table(TABLE).predicted[:, 1], day=pd.to_datetime(days, unit="D"))
    asked = {"time": "day", "champion_scores": "old", "protected": ["gender", "SeniorCitizen"], "only": only}
    start = time.process_time()
    results = auditkit.audit(boosted(True), frame, y, n_jobs=1, cache=False, **asked).results
    audited = time.process_time()
    render(results, {"html", "pdf"})
    return audited - start, time.process_time() - start


def report(runner: Resumable) -> str:
    """The sections are timed in short runs, since whole audits differ among themselves by more than they add."""

    def seconds(only: Sequence[str], repeats: int) -> np.ndarray:
        return np.min(runner.map(seconds_run, [(",".join(only), repeat) for repeat in range(repeats)]), axis=0)

    added = seconds(["calibration", *SECTIONS], REPEATS) - seconds(["calibration"], REPEATS)
    whole = seconds([check.name for check in CHECKS if check.name not in SECTIONS], 1)
    rows = [
        [name, f"{without:.1f} s", f"{more:.1f} s", f"{more / without:.0%}"]
        for name, without, more in zip(("The audit", "With its HTML and PDF"), whole, added, strict=True)
    ]
    return table(["CPU time", "Without them", "Added", "Share"], rows)
