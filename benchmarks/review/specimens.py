"""Generated and real tables, with honest models and their predictions, in which the parts plant faults."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.model_selection import KFold, cross_val_predict

import auditkit
from auditkit.io.read import read_table
from auditkit.results import Results
from auditkit.stats.arrays import Array
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts import real
from benchmarks.verdicts.worlds import World

ROWS = 5000
TASKS = ("binary", "regression", "binary", "multiclass")
REAL = {
    "telco_plain": ["customerID"],
    "taiwan_default": ["ID"],
    "online_shoppers": [],
    "hmeq": [],
    "bank_additional": ["duration"],
    "ames": ["Order", "PID"],
    "bike_sharing": ["instant", "dteday", "casual", "registered"],
    "wine_quality": [],
}
"""The larger real tables, each with its identifiers and known leaks."""


@dataclass(frozen=True)
class Specimen:
    source: str
    task: str
    X: pd.DataFrame
    y: Array
    predicted: Array
    """By boosted trees that did not see these rows. Rows × classes in a multiclass task."""


def trees(task: str, **settings: Any) -> Any:
    kind = xgboost.XGBRegressor if task == "regression" else xgboost.XGBClassifier
    usual = {"n_estimators": 60, "max_depth": 4, "learning_rate": 0.15, "max_bin": 64, "min_child_weight": 5}
    return kind(**usual, enable_categorical=True, n_jobs=1, **settings)


def suited_trees(source: str, task: str) -> Any:
    """Hourly rentals and house prices have so little noise that shallow trees leave a true bias in them."""
    is_intricate = source == "real" and task == "regression"
    return trees(task).set_params(max_depth=6, learning_rate=0.2) if is_intricate else trees(task)


def with_categories(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), "category"))


def _method(task: str) -> str:
    return "predict" if task == "regression" else "predict_proba"


def _one_column_if_binary(predicted: Array, task: str) -> Array:
    return (predicted[:, 1] if task == "binary" else predicted).astype(float)


@cache
def generated(seed: int, task: str | None = None, rows: int = ROWS) -> Specimen:
    task = task or TASKS[seed % len(TASKS)]
    frame = with_categories(World(seed, task).draw(rows + ROWS, 0).frame)
    X = frame.drop(columns="y")
    y = frame.y.to_numpy()
    model = trees(task).fit(X[rows:], y[rows:])
    predicted = _one_column_if_binary(getattr(model, _method(task))(X[:rows]), task)
    return Specimen("generated", task, X[:rows], y[:rows], predicted)


@cache
def _whole(name: str) -> Specimen:
    entry = next(entry for entry in real.catalog() if entry["name"] == name)
    frame = read_table(real.FOLDER / entry["file"], ReadOptions(), entry["target"]).frame
    task = entry["task"]
    target = frame[entry["target"]]
    if task == "multiclass":
        target = target.clip(4, 8)  # Wine's outermost grades have a handful of rows.
    y = target.to_numpy(float) if task == "regression" else pd.factorize(target, sort=True)[0]
    X = with_categories(frame.drop(columns=[entry["target"], *REAL[name]]))
    predicted = cross_val_predict(
        suited_trees("real", task), X, y, cv=KFold(5, shuffle=True, random_state=0), method=_method(task)
    )
    return Specimen("real", task, X, y, _one_column_if_binary(predicted, task))


def drawn(seed: int, task: str | None = None, rows: int = ROWS) -> Specimen:
    """Rows of one of the real tables, in turn."""
    names = [entry["name"] for entry in real.catalog() if entry["name"] in REAL and task in (None, entry["task"])]
    whole = _whole(names[seed % len(names)])
    kept = np.random.default_rng(seed).permutation(len(whole.y))[:rows]
    return Specimen("real", whole.task, whole.X.iloc[kept].reset_index(drop=True), whole.y[kept], whole.predicted[kept])


SOURCES = {"generated": generated, "real": drawn}


def sources() -> list[str]:
    """The real tables are left out where they are not beside this repository."""
    return list(SOURCES) if real.FOLDER.is_dir() else ["generated"]


def audited(model: Any, X: pd.DataFrame, specimen: Specimen, only: str, seed: int, **settings: Any) -> Results:
    run = {"task": specimen.task, "only": only, "random_state": seed, "n_jobs": 1, "cache": False}
    results = auditkit.audit(model, X, specimen.y, **run, **settings).results
    assert not results.any_failed
    return results


def audited_scores(specimen: Specimen, predicted: Array, only: str, seed: int) -> Results:
    scores = pd.DataFrame(predicted.reshape(len(predicted), -1)).add_prefix("score_")
    return audited(None, specimen.X.join(scores), specimen, only, seed, scores=list(scores))


def warned(results: Results, code: str) -> bool:
    return any(finding.code.startswith(code) and finding.severity != "note" for finding in results.findings)


def measurements(X: pd.DataFrame) -> list[str]:
    """The columns of numbers that have no gaps and many values."""
    return [name for name in X.select_dtypes("number") if X[name].nunique() > 20 and X[name].notna().all()]
