"""Bias and missed classes, planted in honest predictions."""

import numpy as np

from benchmarks.review.cases import rates
from benchmarks.review.specimens import SOURCES, audited_scores, sources, warned
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import table

ROWS = 2000
BIAS = 0.4
"""The root mean square of the planted bias, over that of the honest errors."""


def bias_run(case: str, source: str, seed: int) -> bool:
    specimen = SOURCES[source](seed, "regression", ROWS)
    predicted = specimen.predicted
    size = BIAS * np.sqrt(np.mean((predicted - specimen.y) ** 2))
    bias = {"honest": 0, "shifted": size, "stretched": size * (predicted - predicted.mean()) / predicted.std()}[case]
    return warned(audited_scores(specimen, predicted + bias, "errors", seed), "errors.biased")


def class_run(case: str, source: str, seed: int) -> bool:
    specimen = SOURCES[source](seed, "multiclass", ROWS)
    predicted = specimen.predicted.copy()
    if case == "never predicted":
        predicted[:, np.argsort(-np.bincount(specimen.y))[2]] = 0
    results = audited_scores(specimen, predicted / predicted.sum(axis=1, keepdims=True), "errors", seed)
    return warned(results, "errors.class_missed")


def coverage_run(source: str, seed: int) -> float:
    specimen = SOURCES[source](seed, "regression", ROWS)
    errors = audited_scores(specimen, specimen.predicted, "errors", seed).review.errors.regression
    return float(errors.conformal.coverage.value)


def _coverage(runner: Resumable) -> str:
    means = [np.mean(runner.map(coverage_run, [(source, seed) for seed in range(runner.runs)])) for source in sources()]
    return table(
        ["Aim", *map(str.capitalize, sources())], [["Conformal coverage of 90%", *(f"{mean:.1%}" for mean in means)]]
    )


def report(runner: Resumable) -> str:
    return "\n".join(
        [
            rates(runner, bias_run, ["honest", "shifted", "stretched"], "`errors.biased`"),
            rates(runner, class_run, ["honest", "never predicted"], "`errors.class_missed`"),
            _coverage(runner),
        ]
    )
