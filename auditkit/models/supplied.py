"""The user's estimator as a recipe. Only copies of it are ever fitted or asked to predict."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from auditkit.data.table import digest
from auditkit.data.target import spell
from auditkit.data.task import Task
from auditkit.models.anatomy import is_search, trace_sources, transform, unwrap, weighs_classes, weight_parameter
from auditkit.models.explain import by_source, exact_contributions
from auditkit.models.feed import Feed, Form
from auditkit.models.outputs import by_our_codes, read_prediction
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.stats.arrays import Array


@dataclass(eq=False)
class SuppliedModel(Model):
    estimator: Any
    feed: Feed
    codes: Array
    task: Task
    shapes: Sequence[tuple[int, ...]] = ()

    def predict(self, batch: Batch) -> Prediction:
        matrix = self.feed.matrix_and_sources(batch)[0]
        return read_prediction(self.estimator, matrix, self.task, self.codes, own_labels=self.feed.form != "coded")

    def contributions(self, batch: Batch) -> Array | None:
        (transformers, final) = unwrap(self.estimator)
        (matrix, own) = self.feed.matrix_and_sources(batch)
        sources = trace_sources(transformers, matrix, own) if transformers else own
        values = None if sources is None else exact_contributions(final, transform(transformers, matrix))
        if sources is None or values is None:
            return None
        return by_our_codes(by_source(values, sources, len(batch.names)), self.task, self.codes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Supplied(Recipe):
    estimator: Any
    identity: str | None
    """A hash of the estimator and its libraries; None where it runs code that cannot be fingerprinted."""
    inputs: tuple[str, ...]
    arrays: bool = False
    form: Form = "given"
    coded_labels: bool = False
    fitted: bool = False
    """Use the estimator as it came, without fitting."""
    shares_matrices = False

    @property
    def durable(self) -> bool:
        return self.identity is not None

    @property
    def rebalances(self) -> bool:
        params = self.estimator.get_params()
        resampling = (hasattr(part, "fit_resample") or hasattr(part, "sampling_strategy") for part in params.values())
        return weighs_classes(params) or "sampling_strategy" in params or any(resampling)

    def fingerprint(self, train: Batch) -> str:
        cells = [train.table.columns[name].given_digest for name in self.inputs]
        how = (self.inputs, train.names, self.arrays, self.form, self.coded_labels, self.fitted)
        return digest(self.identity or id(self.estimator), sorted(self.params.items()), self.seed, how, cells)

    def reseeded(self, seed: int) -> Self:
        """Seeds that the user fixed are replaced too: the question is how much they matter."""
        keys = [] if is_search(self.estimator) else self.estimator.get_params()
        seeds = {key: seed for key in keys if key.endswith("random_state")}
        return replace(self, seed=seed, params={**self.params, **seeds})

    def _fresh(self) -> Any:
        # A search is tuned by tuning what it wraps.
        inner = self.params and is_search(self.estimator)
        estimator = clone(self.estimator.estimator if inner else self.estimator).set_params(**self.params)
        for key, value in estimator.get_params().items():
            last = key.rpartition("__")[2]
            if last == "random_state" and value is None:
                estimator.set_params(**{key: self.seed})
            elif last == "n_jobs" and (value is not None or _threads_by_default(estimator, key)):
                estimator.set_params(**{key: 1})
            elif last == "cv" and getattr(value, "shuffle", True) and getattr(value, "random_state", 0) is None:
                value.random_state = self.seed
        return estimator

    def fit(self, train: Batch) -> Model:
        task = train.table.task
        feed = Feed.learn(train, self.inputs, self.form, self.arrays)
        if self.fitted:
            return _prefitted(self.estimator, feed, train)
        estimator = self._fresh()
        y = train.y
        extras = {}
        if train.weights is not None and (parameter := weight_parameter(estimator)):
            extras[parameter] = train.weights
        if is_search(estimator) and "Group" in type(estimator.cv).__name__:
            extras["groups"] = train.table.units[train.rows]
        present = np.unique(y) if task.classifies else np.array([])
        if task.classifies:
            y = np.searchsorted(present, y) if self.coded_labels else np.array(task.originals)[y]
        estimator.fit(feed.matrix_and_sources(train)[0], y, **extras)
        return SuppliedModel(estimator, feed, present if self.coded_labels else class_codes(estimator, task), task)


def _threads_by_default(estimator: Any, key: str) -> bool:
    """XGBoost and LightGBM take every core unless told not to, and the engine already keeps them busy."""
    owner = estimator.get_params()[key.rpartition("__")[0]] if "__" in key else estimator
    return not type(owner).__module__.startswith(("sklearn", "imblearn"))


def _own_codes(task: Task) -> dict[str, int]:
    return {spell(label): code for labels in (task.classes, task.originals) for code, label in enumerate(labels)}


def numbers_its_classes(estimator: Any, task: Task) -> bool:
    """Whether a fitted estimator knows the classes by other names than the table's."""
    return task.classifies and not {spell(label) for label in estimator.classes_} <= _own_codes(task).keys()


def class_codes(estimator: Any, task: Task) -> Array:
    """Our code for each of a fitted estimator's classes."""
    theirs = [spell(label) for label in estimator.classes_] if task.classifies else []
    if not numbers_its_classes(estimator, task):
        return np.array([_own_codes(task)[label] for label in theirs])
    if theirs == [str(code) for code in range(len(task.classes))]:
        return np.arange(len(theirs))
    raise ValueError(f"the model's classes are {', '.join(theirs)}, and the table's are {', '.join(task.classes)}")


def _prefitted(estimator: Any, feed: Feed, train: Batch) -> SuppliedModel:
    task = train.table.task
    model = SuppliedModel(copy.deepcopy(estimator), feed, class_codes(estimator, task), task)
    if task.name == "binary" and numbers_its_classes(estimator, task):
        # Its 1 may be the positive class or the later label in sorted order. The training rows tell which.
        score = model.predict(train).score
        if score[train.y == 1].mean() < score[train.y == 0].mean():
            model.codes = model.codes[::-1]
    return model
