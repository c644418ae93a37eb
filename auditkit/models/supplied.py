"""The user's estimator as a recipe. Only copies of it are ever fitted or asked to predict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn

from auditkit.data.digest import digest
from auditkit.data.splits import set_aside
from auditkit.data.task import Task
from auditkit.models import cloning, stopping
from auditkit.models.anatomy import is_search, layers, resamples, transform, unwrap, weighs_classes
from auditkit.models.explain import by_source, exact_contributions
from auditkit.models.feed import Feed
from auditkit.models.labels import class_codes, name_classes
from auditkit.models.outputs import by_our_codes, read_prediction
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.models.tracing import trace_sources
from auditkit.models.weighting import Weighting, request_weights, weight_keyword
from auditkit.stats.arrays import Array


@dataclass(eq=False)
class SuppliedModel(Model):
    estimator: Any
    feed: Feed
    codes: Array
    """Our code for each of the estimator's classes."""
    task: Task
    shapes: Sequence[tuple[int, ...]] = ()

    def predict(self, batch: Batch) -> Prediction:
        matrix = self.feed.matrix(batch)
        return read_prediction(self.estimator, matrix, self.task, self.codes, own_labels=self.feed.form != "coded")

    def contributions(self, batch: Batch) -> Array | None:
        transformers, final = unwrap(self.estimator)

        def prepare(frame: pd.DataFrame) -> Any:
            return transform(transformers, self.feed.pack(frame))

        frame = self.feed.frame(batch)
        own = self.feed.sources(batch)
        try:
            sources = trace_sources(prepare, frame, own) if transformers else own
            values = None if sources is None else exact_contributions(final, prepare(frame))
        except Exception:  # Explainers refuse many variants of the models that they know. Sampling serves any.
            return None
        if sources is None or values is None or values.shape[1] != len(sources):
            return None
        return by_our_codes(by_source(values, sources, len(batch.names)), self.task, self.codes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Supplied(Recipe):
    estimator: Any
    """Unfitted."""
    identity: str | None
    """A hash of the estimator and its libraries; None where it runs code that cannot be fingerprinted."""
    feed: Feed
    coded_labels: bool = False
    weighting: Weighting = "none"
    weight: str | None = None
    """The column of weights. The table's own are scaled to a mean of 1, which would change a penalised fit."""
    group: str | None = None
    reseed: bool = False
    shares_matrices = False

    @property
    def durable(self) -> bool:
        return self.identity is not None

    @property
    def rebalances(self) -> bool:
        return weighs_classes(self.estimator.get_params()) or resamples(self.estimator)

    def fingerprint(self, train: Batch) -> str:
        read = [name for name in (*self.feed.inputs, self.weight, self.group) if name is not None]
        cells = [train.table.columns[name].given_digest for name in read]
        how = (self.feed.digest, train.names, self.coded_labels, self.weighting, self.reseed)
        return digest(self.identity or id(self.estimator), sorted(self.params.items()), self.seed, how, cells)

    def reseeded(self, seed: int) -> Self:
        """Seeds that the user fixed are replaced too: the question is how much they matter."""
        return replace(self, seed=seed, reseed=True)

    def _fresh(self) -> Any:
        if self.params:
            # A search is tuned by tuning what it wraps.
            estimator = cloning.without_searches(self.estimator).set_params(**self.params)
        else:
            estimator = cloning.blank(self.estimator)
        cloning.make_repeatable(estimator, self.seed, reseed=self.reseed)
        return estimator

    def _target(self, batch: Batch, present: Array) -> Any:
        task = batch.table.task
        y = batch.y
        if task.classifies:
            y = np.searchsorted(present, y) if self.coded_labels else np.array(task.originals)[y]
        return pd.Series(y) if self.feed.container.kind in ("file", "pandas") else y

    def _row_arguments(self, estimator: Any, train: Batch) -> dict[str, Any]:
        """Weights and groups, under the names by which `fit` takes them."""
        columns = train.table.columns
        routed = sklearn.get_config()["enable_metadata_routing"]
        arguments = {}
        if self.weight is not None and self.weighting != "none":
            if routed:
                request_weights(estimator)
            keyword = "sample_weight" if routed else str(weight_keyword(estimator))
            arguments[keyword] = columns[self.weight].values.to_numpy(float)[train.rows]
        for prefix, layer in layers(estimator):
            if is_search(layer) and "Group" in type(layer.cv).__name__:
                groups = train.table.units if self.group is None else columns[self.group].codes
                arguments["groups" if routed else f"{prefix}groups"] = groups[train.rows]
        return arguments

    def fit(self, train: Batch) -> SuppliedModel:
        task = train.table.task
        feed = self.feed.learn(train)
        estimator = self._fresh()
        present = np.unique(train.y) if task.classifies else np.array([])

        def rows_of(batch: Batch) -> tuple[Any, Any]:
            return feed.matrix(batch), self._target(batch, present)

        arguments = {}
        if stopping.stops_early(estimator):
            inner = set_aside(train.table, train.rows, stopping.STOPPING_SHARE, seed=0)
            watched = Batch(train.table, train.names, inner.test)
            train = Batch(train.table, train.names, inner.train)
            arguments = stopping.stopping_arguments(estimator, rows_of(train), rows_of(watched))
        X, y = rows_of(train)
        with sklearn.config_context(enable_metadata_routing=True if self.weighting == "routed" else None):
            estimator.fit(X, y, **arguments, **self._row_arguments(estimator, train))
        if task.classifies:
            name_classes(estimator, y)
        return SuppliedModel(estimator, feed, present if self.coded_labels else class_codes(estimator, task), task)
