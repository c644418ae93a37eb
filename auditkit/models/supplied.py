"""The user's estimator as a recipe. Only copies of it are ever fitted or asked to predict."""

import copy
import inspect
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from auditkit.arrays import Array
from auditkit.data.table import digest
from auditkit.data.target import spell
from auditkit.data.task import Task
from auditkit.models.explain import by_source, exact_contributions
from auditkit.models.outputs import by_our_codes, read_prediction
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.recipe import Model, Prediction, Recipe

Form = Literal["given", "categories", "encoded"]


@dataclass(frozen=True, eq=False)
class Feed:
    """Builds an estimator's input. A column under ablation stays, held at one value, so that a pipeline
    which picks columns by name or by place still finds it."""

    inputs: tuple[str, ...]
    held: dict[str, pd.Series]
    categories: dict[str, Array]
    preparation: Preparation | None
    arrays: bool

    @staticmethod
    def learn(train: Batch, inputs: tuple[str, ...], form: Form, arrays: bool) -> "Feed":
        held, categories = {}, {}
        for name, column in ((name, train.table.columns[name]) for name in inputs):
            if name not in train.names:
                codes = column.codes[train.rows]
                filled = np.sort(codes[codes >= 0]) if (codes >= 0).any() else codes + 1
                usual = np.bincount(filled).argmax() if column.categorical else filled[len(filled) // 2]
                held[name] = column.given.iloc[[train.rows[np.argmax(codes == usual)]]]
            if form == "categories" and column.categorical:
                categories[name] = column.levels
        return Feed(inputs, held, categories, train.preparation if form == "encoded" else None, arrays)

    def matrix(self, batch: Batch) -> Any:
        if self.preparation is not None:
            return self.preparation.spread(batch.coded(self.preparation))[0]
        pieces = []
        for name in self.inputs:
            column = batch.table.columns[name]
            piece = column.given.iloc[batch.rows]
            if name in self.held:
                piece = self.held[name].repeat(len(batch.rows))
            if name in self.categories:
                tidied = piece if name in self.held else column.values.iloc[batch.rows]
                codes = pd.Index(self.categories[name]).get_indexer(tidied.astype(object))
                piece = pd.Series(pd.Categorical.from_codes(codes, self.categories[name]), name=piece.name)
            pieces.append(piece.reset_index(drop=True))
        frame = pd.concat(pieces, axis=1)
        return frame.to_numpy() if self.arrays else frame


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """A fitted estimator's transformers, in order, and the predictor at their end."""
    if hasattr(estimator, "best_estimator_"):
        return unwrap(estimator.best_estimator_)
    if not hasattr(estimator, "steps"):
        return [], estimator
    inner, final = unwrap(estimator.steps[-1][1])
    return [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")] + inner, final


def final_step(estimator: Any) -> tuple[str, Any]:
    """The predictor at the end of any pipelines, and the prefix of its parameters."""
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, last = estimator.steps[-1]
    prefix, final = final_step(last)
    return f"{name}__{prefix}", final


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "cv") and hasattr(estimator, "estimator")


def weight_parameter(estimator: Any) -> str | None:
    prefix, final = final_step(estimator.estimator if is_search(estimator) else estimator)
    return f"{prefix}sample_weight" if "sample_weight" in inspect.signature(final.fit).parameters else None


def _cells(matrix: Any) -> Array:
    dense = matrix.toarray() if sparse.issparse(matrix) else matrix
    return np.asarray(pd.DataFrame(dense).astype(str).fillna(""))


@dataclass(eq=False)
class SuppliedModel(Model):
    estimator: Any
    feed: Feed
    codes: Array
    task: Task

    def predict(self, batch: Batch) -> Prediction:
        return read_prediction(
            self.estimator, self.feed.matrix(batch), self.task, self.codes, own_labels=True
        )

    def contributions(self, batch: Batch) -> Array | None:
        transformers, final = unwrap(self.estimator)

        def transformed(rows: Batch) -> Any:
            matrix = self.feed.matrix(rows)
            for transformer in transformers:
                matrix = transformer.transform(matrix)
            return matrix

        matrix = transformed(batch)
        values = exact_contributions(final, matrix)
        if values is None:
            return None
        if transformers:
            # Names out of a pipeline cannot be trusted to exist, so watch which outputs each column moves.
            base, sources = _cells(matrix), np.full(matrix.shape[1], -1)
            shift = np.arange(len(batch.table))
            shift[batch.rows] = np.roll(batch.rows, 1)
            for place, name in enumerate(batch.names):
                moved = batch.table.with_columns({name: batch.table.columns[name].take(shift)})
                changed = (_cells(transformed(Batch(moved, batch.names, batch.rows))) != base).any(axis=0)
                if (sources[changed] >= 0).any():
                    return None
                sources[changed] = place
        elif self.feed.preparation is not None:
            sources = self.feed.preparation.spread(batch.coded(self.feed.preparation))[1]
        else:
            sources = np.array(
                [batch.names.index(name) if name in batch.names else -1 for name in self.feed.inputs]
            )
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
            elif (
                last == "cv" and getattr(value, "shuffle", True) and getattr(value, "random_state", 0) is None
            ):
                value.random_state = self.seed
        return estimator

    def fit(self, train: Batch) -> Model:
        task = train.table.task
        feed = Feed.learn(train, self.inputs, self.form, self.arrays)
        if self.fitted:
            return SuppliedModel(copy.deepcopy(self.estimator), feed, class_codes(self.estimator, task), task)
        estimator, y, extras = self._fresh(), train.y, {}
        if train.weights is not None and (parameter := weight_parameter(estimator)):
            extras[parameter] = train.weights
        if is_search(estimator) and "Group" in type(estimator.cv).__name__:
            extras["groups"] = train.table.units[train.rows]
        present = np.unique(y) if task.classifies else np.array([])
        if task.classifies:
            y = np.searchsorted(present, y) if self.coded_labels else np.array(task.originals)[y]
        estimator.fit(feed.matrix(train), y, **extras)
        return SuppliedModel(
            estimator, feed, present if self.coded_labels else class_codes(estimator, task), task
        )


def _threads_by_default(estimator: Any, key: str) -> bool:
    """XGBoost and LightGBM take every core unless told not to, and the engine already keeps them busy."""
    owner = estimator.get_params()[key.rpartition("__")[0]] if "__" in key else estimator
    return not type(owner).__module__.startswith(("sklearn", "imblearn"))


def class_codes(estimator: Any, task: Task) -> Array:
    """Our code for each of a fitted estimator's classes."""
    if not task.classifies:
        return np.array([])
    ours = {name: code for code, name in enumerate(task.classes)}
    ours |= {spell(label): code for code, label in enumerate(task.originals)}
    theirs = [spell(label) for label in estimator.classes_]
    if all(label in ours for label in theirs):
        return np.array([ours[label] for label in theirs])
    if theirs == [str(code) for code in range(len(task.classes))]:
        return np.arange(len(theirs))
    raise ValueError(
        f"the model's classes are {', '.join(theirs)}, and the table's are {', '.join(task.classes)}"
    )
