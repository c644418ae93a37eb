"""How often a whole audit of an honest table, with no dominant driver, ends as anything but clear."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.runner import Resumable
from benchmarks.verdicts import populations as p
from benchmarks.verdicts.designs import LOGISTIC, Design, Record, calls
from benchmarks.verdicts.tables import Records, by, rate, table
from benchmarks.verdicts.worlds import varied

FIRST_WORLD = 3_000_000
MOST_ROWS = 3000


def _linear(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Twelve weak drivers and four columns of noise, for which a logistic model is the right one."""
    rng = np.random.default_rng([seed, 7])
    frame = pd.DataFrame(rng.standard_normal((800, 16))).add_prefix("x")
    weights = np.append(rng.uniform(0.2, 0.4, 12), np.zeros(4))
    frame["y"] = (rng.random(len(frame)) < expit(frame.to_numpy() @ weights - 0.8)).astype(int)
    return frame, frame[:0]


def _varied(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    world, rows = varied(FIRST_WORLD + seed)
    frame = world.draw(min(rows, MOST_ROWS), 0).frame
    return frame, frame[:0]


DESIGNS = {
    "Generated, linear, 800 rows, logistic": Design(_linear, LOGISTIC),
    "Generated, any task, built-in": Design(_varied, None, share=0.8),
    "Taiwan, 800 rows, built-in": Design(p.rows(p.taiwan, 800), None, share=0.3),
    "Bank, 800 rows, logistic": Design(p.rows(p.bank, 800), LOGISTIC, share=0.4),
}


def honest_run(name: str, seed: int) -> Record:
    design = DESIGNS[name]
    results = design.audit(design.sampler(seed)[0], seed)
    raised = sorted({finding.code for finding in results.findings if finding.severity != "note"})
    return {"design": name, "verdict": results.verdict, "raised": raised}


def _causes(runs: Records) -> str:
    counts = Counter(code for run in runs for code in run["raised"])
    return ", ".join(f"`{code}` {count}" for code, count in counts.most_common())


def report(runner: Resumable) -> str:
    records = runner.map(honest_run, calls(DESIGNS, runner.runs / 2))
    rows = [
        [name, rate(run["verdict"] != "clear" for run in runs), _causes(runs)]
        for name, runs in by(records, "design").items()
    ]
    return table(["Design", "Not clear", "Warnings and criticals"], rows)
