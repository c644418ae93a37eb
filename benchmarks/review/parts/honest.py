"""The four sections that run in every audit, on honest models and tables of many sizes."""

import numpy as np

from benchmarks.review.specimens import SOURCES, audited, sources, suited_trees
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import rate, table

SECTIONS = ("errors", "segments", "effects", "robustness")
CODES = ("errors.biased", "errors.class_missed", "segments.weak", "robustness.fragile")


def honest_run(model: str, source: str, seed: int) -> list[str]:
    """The codes of the warnings."""
    rows = int(np.exp(np.random.default_rng(seed).uniform(np.log(500), np.log(5000))))
    specimen = SOURCES[source](seed, None, rows)
    estimator = None if model == "built-in" else suited_trees(source, specimen.task)
    effort = "quick" if estimator is None else "standard"
    results = audited(estimator, specimen.X, specimen, ",".join(SECTIONS), seed, effort=effort)
    return [finding.code for finding in results.findings if finding.severity != "note"]


def report(runner: Resumable) -> str:
    rows = []
    for model, runs in (("boosted trees", runner.runs), ("built-in", runner.runs // 4)):
        for source in sources():
            found = runner.map(honest_run, [(model, source, seed) for seed in range(runs)])
            counts = [str(sum(code in codes for codes in found)) for code in CODES]
            rows.append([f"{model}, {source}", *counts, rate(map(bool, found))])
    return table(["Model and tables", *(f"`{code}`" for code in CODES), "Any"], rows)
