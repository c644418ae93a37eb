"""How often the champion's verdicts are right, and how often the interval of the gain holds the true gain."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import auditkit
from auditkit.checks.champion.evidence import Comparison
from benchmarks.review.given_scores import (
    GENERATED,
    REAL,
    Sample,
    boosted,
    draw,
    generated,
    rates_by_source,
    real_table,
    scored_table,
    tables_for,
)
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import table

POPULATION = 100_000
SAMPLE_ROWS = 1500
PLANTED = {
    "worse": "Planted: 5% of the new scores are shuffled; `champion.worse`",
    "better": "Planted: 5% of the champion's are; told to switch",
    "segment": "Planted: the new scores are shuffled in a fifth of one column; that segment named",
}
CLEAN = {
    "equal_worse": "Clean: 5% of each are shuffled; `champion.worse`",
    "equal_switch": "Clean: the same; told to switch",
    "equal_segment": "Clean: the same; a segment named",
}


def _compare(new: Sample, old: Sample) -> Comparison:
    theirs = old.columns("old")
    return new.audit("champion", theirs, champion_scores=list(theirs)).review.champion


def _spoilt(sample: Sample, rng: np.random.Generator, share: float = 0.05) -> Sample:
    return sample.scrambled(rng.random(len(sample.y)) < share, rng)


def planted_run(name: str, seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    sample = draw(name, rng)
    level = rng.random(len(sample.y))
    marked = replace(sample, features=sample.features.assign(level=level))
    setbacks = _compare(marked.scrambled(level > 0.8, rng), marked).setbacks
    return {
        "worse": _compare(_spoilt(sample, rng), sample).decision == "keep",
        "better": _compare(sample, _spoilt(sample, rng)).decision == "switch",
        "segment": any("level" in setback.rule.columns for setback in setbacks),
    }


def clean_run(name: str, seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    sample = draw(name, rng)
    equal = _compare(_spoilt(sample, rng), _spoilt(sample, rng))
    return {
        "equal_worse": equal.decision == "keep",
        "equal_switch": equal.decision == "switch",
        "equal_segment": bool(equal.setbacks),
    }


def _score(y: np.ndarray, predicted: np.ndarray) -> float:
    if predicted.ndim == 1:
        return r2_score(y, predicted)
    return roc_auc_score(y, predicted[:, 1] if predicted.shape[1] == 2 else predicted, multi_class="ovr")


@cache
def _two_columns(name: str) -> tuple[Sample, Sample, float]:
    """A population with two sets of scores, and the true gain of the first."""
    rng = np.random.default_rng(0)
    whole = generated(name, POPULATION, rng) if name in GENERATED else scored_table(name)
    new = replace(whole, features=whole.features[[]])
    old = new.shifted(rng.standard_normal(len(new.y)), 0.5)
    return new, old, _score(new.y, new.predicted) - _score(old.y, old.predicted)


def columns_run(name: str, seed: int) -> bool:
    new, old, truth = _two_columns(name)
    rows = np.random.default_rng(seed).integers(0, len(new.y), SAMPLE_ROWS)
    gain = _compare(new.take(rows), old.take(rows)).gain
    return gain.low <= truth <= gain.high


def _split(name: str, seed: int) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray, bool]:
    """A sample to audit, the rows on which the truth is found, and whether the target is a class."""
    rng = np.random.default_rng(seed)
    if name in GENERATED:
        made = generated(name, 20_000, rng)
        features, y, classifies = made.features, made.y, made.classifies
    else:
        features, y, classifies = real_table(name)
    order = rng.permutation(len(y))[:20_000]
    own, rest = order[:SAMPLE_ROWS], order[SAMPLE_ROWS:]
    features = features.fillna(features.median())
    return features.iloc[own], y[own], features.iloc[rest], y[rest], classifies


def _audit(new: BaseEstimator, old: BaseEstimator, features: pd.DataFrame, y: np.ndarray) -> Comparison:
    return auditkit.audit(
        new, features, y, champion=old, only="champion", n_jobs=1, cache=False
    ).results.review.champion


def models_run(name: str, seed: int) -> bool:
    """The truth is the gain of the two models, trained on the sample, on the rest of the table."""
    features, y, rest, rest_y, classifies = _split(name, seed)
    new = boosted(classifies).set_params(max_iter=25, learning_rate=0.2, max_depth=3, max_bins=32)
    old = make_pipeline(StandardScaler(), LogisticRegression() if classifies else Ridge())
    gain = _audit(new, old, features, y).gain
    method = "predict_proba" if classifies else "predict"
    ours, theirs = (_score(rest_y, getattr(model.fit(features, y), method)(rest)) for model in (new, old))
    return gain.low <= ours - theirs <= gain.high


def memory_run(name: str, seed: int) -> bool:
    """The champion is the same forest under another seed, fitted on the very rows."""
    features, y, _, _, classifies = _split(name, seed)
    features, y = features[:600], y[:600]
    forest = RandomForestClassifier if classifies else RandomForestRegressor
    new, old = (forest(15, max_features="sqrt", random_state=2 * seed + side) for side in (0, 1))
    return _audit(new, old.fit(features, y), features, y).decision == "keep"


def report(runner: Resumable) -> str:
    def row(words: str, work: Callable[[str, int], bool], runs: int) -> list[str]:
        tables = tables_for(runs, GENERATED + REAL)
        return [words, *rates_by_source(tables, runner.map(work, tables))]

    rows = []
    for work, cases, runs in ((planted_run, PLANTED, runner.runs), (clean_run, CLEAN, 5 * runner.runs)):
        tables = tables_for(runs, GENERATED + REAL)
        found = runner.map(work, tables)
        rows += [[words, *rates_by_source(tables, [run[case] for run in found])] for case, words in cases.items()]
    rows += [
        row(
            "Clean: an equal forest, fitted on the rows, is the champion; `champion.worse`",
            memory_run,
            runner.runs // 2,
        ),
        row("Interval covers the gain: two score columns", columns_run, 4 * runner.runs),
        row("Interval covers the gain: boosted trees against a linear model", models_run, 2 * runner.runs),
    ]
    return table(["Case", "Generated", "Real"], rows)
