"""How often a decay is found where one was planted, and where none was. The rows span three years."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.review.given_scores import GENERATED, REAL, Sample, draw, rates_by_source, tables_for
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import table

START = pd.Timestamp("2021-01-01")
DAYS = 1095
CASES = {
    "collapse": "Planted: the last quarter's scores are shuffled; found with that date",
    "half": "Planted: half of the last year's scores are shuffled",
    "gradual": "Planted: the share of shuffled scores grows from none to 60%",
    "bias": "Planted: the last year's scores are too high by 0.8",
    "steady": "Clean: dates drawn at random",
    "seasons": "Clean: risky rows gather in winter, and outcomes are drawn from the scores",
    "weeks": "Clean: each week's rows share a shock of standard deviation 0.3",
}


def _seasonal_days(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    risk = pd.Series(sample.predicted[:, -1] if sample.classifies else sample.predicted).rank(pct=True)
    winter = rng.random(len(risk)) < 0.3 + 0.4 * risk.to_numpy()
    day_of_year = (rng.integers(0, 182, len(risk)) + np.where(winter, -91, 91)) % 365
    return 365 * rng.integers(0, 3, len(risk)) + day_of_year


def _with_shocks(sample: Sample, day: np.ndarray, rng: np.random.Generator) -> Sample:
    shocks = rng.standard_normal(DAYS // 7 + 1)[day // 7]
    return replace(sample.shifted(shocks, 0.3).made_perfect(rng), predicted=sample.predicted)


def decay_run(case: str, name: str, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    sample = draw(name, rng)
    day = rng.integers(0, DAYS, len(sample.y))
    chance = rng.random(len(day))
    last_year = day >= DAYS - 365
    shuffled = {"collapse": day >= DAYS - 92, "half": last_year & (chance < 0.5), "gradual": chance < 0.6 * day / DAYS}
    if case in shuffled:
        sample = sample.scrambled(shuffled[case], rng)
    elif case == "bias":
        sample = sample.shifted(last_year, 0.8)
    elif case == "seasons":
        sample = sample.made_perfect(rng)
        day = _seasonal_days(sample, rng)
    elif case == "weeks":
        sample = _with_shocks(sample, day, rng)
    findings = sample.audit("periods", {"day": START + pd.to_timedelta(day, "D")}, time="day").findings
    return [finding.facts["since"] for finding in findings] == ["2023 Q4"] if case == "collapse" else bool(findings)


def report(runner: Resumable) -> str:
    tables = tables_for(runner.runs, GENERATED + REAL)
    rows = [
        [words, *rates_by_source(tables, runner.map(decay_run, [(case, *entry) for entry in tables]))]
        for case, words in CASES.items()
    ]
    return table(["Case", "Raised: generated", "Raised: real"], rows)
