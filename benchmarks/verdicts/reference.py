"""Users' models, and the strength of a fault or a driver as scikit-learn alone measures it."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from auditkit.stats.arrays import Array
from benchmarks.verdicts.faults import TIME, Planted
from benchmarks.verdicts.real import Host

USERS_MODELS = ("linear", "forest", "boosting")
MOST_LEVELS = 30
SHUFFLED = KFold(3, shuffle=True, random_state=0)


def _usable(frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The numbers and the categories that someone would give to a model: no identifier, text or empty column."""
    frame = frame.drop(columns="y").dropna(axis=1, how="all")
    numbers = frame.select_dtypes("number")
    serial = [name for name in numbers if numbers[name].is_unique and (numbers[name] % 1 == 0).all()]
    others = frame.select_dtypes(exclude=["number", "datetime"])
    return list(numbers.columns.drop(serial)), [name for name in others if others[name].nunique() <= MOST_LEVELS]


def users_model(kind: str, task: str, planted: Planted) -> Any:
    unread = [*planted.hidden, *(planted.columns if planted.reader else ())]
    numbers, categories = _usable(planted.frame.drop(columns=unread, errors="ignore"))
    steps = [
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), categories),
    ]
    if planted.reader:
        steps.append(planted.reader)
    suffix = "Regressor" if task == "regression" else "Classifier"
    final = {
        "linear": linear_model.Ridge() if task == "regression" else linear_model.LogisticRegression(max_iter=300),
        "forest": getattr(ensemble, f"RandomForest{suffix}")(30, max_features=0.3, min_samples_leaf=2),
        "boosting": getattr(ensemble, f"HistGradientBoosting{suffix}")(max_iter=30, learning_rate=0.2, max_depth=4),
    }[kind]
    return make_pipeline(make_column_transformer(*steps, sparse_threshold=0), final)


def _matrix(frame: pd.DataFrame) -> pd.DataFrame:
    numbers, categories = _usable(frame)
    codes = {name: pd.factorize(frame[name], sort=True)[0] for name in categories}
    return frame[numbers].astype(float).assign(**codes).fillna(-1e9)


def _trees(leaf: int) -> Any:
    return ensemble.RandomForestRegressor(20, max_features=0.4, min_samples_leaf=leaf, random_state=0)


def _targets(task: str, y: Array) -> Array:
    return (y[:, None] == np.unique(y)).astype(float) if task == "multiclass" else y[:, None].astype(float)


def _error(task: str, inputs: Array, y: Array, splits: Any, leaf: int = 3) -> float:
    """1 − AUC or 1 − R² of a random forest, over the test rows of all the splits."""
    truth = _targets(task, y)
    pairs = list(splits)
    predicted = np.concatenate(
        [_trees(leaf).fit(inputs[train], truth[train].squeeze()).predict(inputs[test]) for train, test in pairs]
    )
    truth = truth[np.concatenate([test for _, test in pairs])]
    predicted = predicted.reshape(truth.shape)
    metric = r2_score if task == "regression" else roc_auc_score
    scores = [metric(true, said) for true, said in zip(truth.T, predicted.T, strict=True) if np.ptp(true)]
    return 1 - float(np.mean(scores)) if scores else 0.0


def strength(host: Host, planted: Planted) -> float:
    """By what factor the fault cuts the error."""
    task = host.task
    y = planted.frame.y.to_numpy()
    if planted.reveals is not None:
        if planted.only_class is not None:
            task = "binary"
            y = y == planted.only_class
        inputs = _matrix(host.frame).to_numpy()
        honest = _error(task, inputs, y, SHUFFLED.split(y))
        faulty = _error(task, np.column_stack([inputs, planted.reveals]), y, SHUFFLED.split(y))
        return honest / max(faulty, 1e-4)

    assert planted.units is not None
    inputs = _matrix(planted.frame).to_numpy()
    rows = np.arange(len(y))
    loose: Any = SHUFFLED.split(y)
    strict: Any = TimeSeriesSplit(3).split(y) if planted.code == TIME else GroupKFold(3).split(y, groups=planted.units)
    if (cut := planted.test_from) is not None:
        loose = [(rows[:cut], rows[cut:])]
        strict = [(rows[:cut], rows[planted.units >= cut])]
    return _error(task, inputs, y, strict, leaf=1) / max(_error(task, inputs, y, loose, leaf=1), 1e-4)


def dominance(host: Host) -> tuple[float, float]:
    """By what factor losing the most-used column, with its near copies, multiplies the error; and that error."""
    inputs = _matrix(host.frame)
    y = host.frame.y.to_numpy()
    main = inputs.columns[_trees(3).fit(inputs, _targets(host.task, y).squeeze()).feature_importances_.argmax()]
    unlike = ~(inputs.corrwith(inputs[main], method="spearman").abs() >= 0.9)
    error = _error(host.task, inputs.to_numpy(), y, SHUFFLED.split(y))
    return _error(host.task, inputs.loc[:, unlike].to_numpy(), y, SHUFFLED.split(y)) / max(error, 1e-4), error
