"""Tables with out-of-sample predictions, in which the champion, subgroups and periods parts plant their faults."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

import auditkit
from auditkit.io.read import read_table
from auditkit.results import Results
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts.real import FOLDER, catalog
from benchmarks.verdicts.tables import rate

GENERATED = ("generated binary", "generated multiclass", "generated regression")
REAL = ("taiwan_default", "bank_additional", "telco_plain", "bike_sharing", "wine_quality")
ROWS = 6000
KEPT_COLUMNS = 6


@dataclass(frozen=True)
class Sample:
    features: pd.DataFrame
    y: np.ndarray
    predicted: np.ndarray
    """A probability for each class, or the predicted value."""

    @property
    def classifies(self) -> bool:
        return self.predicted.ndim == 2

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.features.iloc[rows].reset_index(drop=True), self.y[rows], self.predicted[rows])

    def shifted(self, rows: np.ndarray, size: float) -> "Sample":
        """With the last class's log-odds raised in these rows; in regression, by `size` typical errors."""
        if not self.classifies:
            typical = np.sqrt(np.mean((self.y - self.predicted) ** 2))
            return replace(self, predicted=self.predicted + size * typical * rows)
        odds = np.log(self.predicted)
        odds[:, -1] += size * rows
        return replace(self, predicted=softmax(odds, axis=1))

    def scrambled(self, rows: np.ndarray, rng: np.random.Generator) -> "Sample":
        """With the predictions of these rows dealt out among them at random."""
        predicted = self.predicted.copy()
        predicted[rows] = rng.permutation(predicted[rows])
        return replace(self, predicted=predicted)

    def made_perfect(self, rng: np.random.Generator) -> "Sample":
        """With outcomes drawn from the predictions, so that no model could do better anywhere."""
        if not self.classifies:
            return replace(self, y=self.predicted + rng.choice([-1, 1], len(self.y)) * (self.y - self.predicted))
        drawn = (rng.random((len(self.y), 1)) > self.predicted.cumsum(axis=1)[:, :-1]).sum(axis=1)
        return replace(self, y=drawn)

    def columns(self, prefix: str) -> dict[str, np.ndarray]:
        if not self.classifies:
            return {prefix: self.predicted}
        classes = range(self.predicted.shape[1])
        return (
            {prefix: self.predicted[:, 1]}
            if len(classes) == 2
            else {f"{prefix}_{k}": self.predicted[:, k] for k in classes}
        )

    def audit(self, check: str, added: dict[str, Any], **settings: Any) -> Results:
        scores = self.columns("p")
        frame = self.features.assign(y=self.y, **scores, **added)
        if not self.classifies:
            settings["task"] = "regression"
        results = auditkit.audit(
            None, frame, "y", scores=list(scores), only=check, n_jobs=1, cache=False, **settings
        ).results
        if results.sections[check].status != "done":
            raise RuntimeError(f"{check} did not run: {results.sections[check].reason}")
        return results


def generated(name: str, rows: int, rng: np.random.Generator) -> Sample:
    """The predictions are the truth."""
    features = pd.DataFrame(rng.standard_normal((rows, 4)), columns=list("abcd"))
    signal = features.to_numpy() @ [1.0, -0.8, 0.6, 0]
    if name.endswith("regression"):
        return Sample(features, signal + rng.standard_normal(rows), signal)
    odds = [np.zeros(rows), signal - 1] if name.endswith("binary") else [np.zeros(rows), features.b, signal]
    return Sample(features, np.zeros(rows), softmax(np.column_stack(odds), axis=1)).made_perfect(rng)


@cache
def real_table(name: str) -> tuple[pd.DataFrame, np.ndarray, bool]:
    """Its features as numbers, less the known leaks and the copies; its target; and whether that is a class."""
    entry = next(entry for entry in catalog() if entry["name"] == name)
    frame = read_table(FOLDER / entry["file"], ReadOptions(), entry["target"]).frame.drop_duplicates()
    target = frame.pop(entry["target"])
    frame = frame.drop(columns=entry["known_leaks"])
    codes = {name: pd.factorize(cells, sort=True)[0] for name, cells in frame.items() if cells.dtype.kind not in "if"}
    features = frame.assign(**codes).reset_index(drop=True)
    features = features.loc[:, features.nunique() < len(features)]
    if entry["task"] == "regression":
        return features, target.to_numpy(float), False
    # The rare grades at either end of a scale join their neighbours.
    common = target if entry["task"] == "binary" else target.clip(*target.quantile([0.1, 0.9]))
    return features, pd.factorize(common, sort=True)[0], True


def boosted(classifies: bool) -> BaseEstimator:
    kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    return kind(max_iter=60, max_depth=4, early_stopping=False, random_state=0)


@cache
def scored_table(name: str) -> Sample:
    features, y, classifies = real_table(name)
    folds = KFold(3, shuffle=True, random_state=0)
    method = "predict_proba" if classifies else "predict"
    predicted = cross_val_predict(boosted(classifies), features, y, cv=folds, method=method)
    varied = features.columns[features.nunique() > 2]
    return Sample(features[varied[:KEPT_COLUMNS]], y, predicted)


def draw(name: str, rng: np.random.Generator, rows: int = ROWS) -> Sample:
    """Of a smaller real table, all the rows, in a random order."""
    if name in GENERATED:
        return generated(name, rows, rng)
    whole = scored_table(name)
    return whole.take(rng.permutation(len(whole.y))[:rows])


def tables_for(runs: int, names: tuple[str, ...]) -> list[tuple[str, int]]:
    """`runs` seeds for the generated tables among `names`, and as many for the real ones."""
    kinds = ([name for name in names if name in GENERATED], [name for name in names if name in REAL])
    return [(own[seed % len(own)], seed) for own in kinds for seed in range(runs)]


def rates_by_source(tables: list[tuple[str, int]], outcomes: list[Any]) -> list[str]:
    """For the generated tables, and for the real ones."""
    paired = list(zip(tables, outcomes, strict=True))
    return [rate(outcome for (name, _), outcome in paired if name in names) for names in (GENERATED, REAL)]
