"""A model that reads a small difference of large numbers, and one that fills gaps with a code."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.review.cases import rates
from benchmarks.review.specimens import SOURCES, Specimen, audited, measurements
from benchmarks.runner import Resumable

SIGNAL = 0.05
"""The spread of the difference between the two readings, over that of each."""
CODE = -30
"""In standard deviations from the mean."""


def _linear(task: str, imputer: SimpleImputer) -> Any:
    final = LinearRegression() if task == "regression" else LogisticRegression(C=1e4, max_iter=300)
    return make_pipeline(StandardScaler(), imputer, final)


def _two_readings(specimen: Specimen, rng: np.random.Generator) -> pd.DataFrame:
    """What the honest model knows is the difference of two columns."""
    signal = specimen.predicted
    if specimen.task == "multiclass":
        signal = signal @ np.arange(signal.shape[1])
    before = rng.standard_normal(len(signal))
    return pd.DataFrame({"before": before, "after": before + SIGNAL * signal / signal.std()})


def fragile_run(case: str, source: str, seed: int) -> bool | None:
    specimen = SOURCES[source](seed)
    X = specimen.X[measurements(specimen.X)]
    if case == "small difference":
        X = _two_readings(specimen, np.random.default_rng(seed))
    if X.empty:
        return None
    imputer = SimpleImputer(strategy="constant", fill_value=CODE) if case == "gaps as a far code" else SimpleImputer()
    findings = audited(_linear(specimen.task, imputer), X, specimen, "robustness", seed).findings
    wanted = {"honest": ("noise", "wild"), "small difference": ("noise",), "gaps as a far code": ("wild",)}[case]
    return any(finding.kind in wanted for finding in findings)


def report(runner: Resumable) -> str:
    return rates(runner, fragile_run, ["honest", "small difference", "gaps as a far code"], "`robustness.fragile`")
