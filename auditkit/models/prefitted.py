"""The user's fitted model as it came: a recipe whose `fit` learns nothing."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from auditkit.data.digest import digest
from auditkit.models.anatomy import THRESHOLDS, fitted_layers, resamples, weighs_classes
from auditkit.models.feed import Feed
from auditkit.models.labels import class_codes, name_classes, numbers_its_classes
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Prediction, Recipe
from auditkit.models.supplied import SuppliedModel


@dataclass(frozen=True, eq=False, kw_only=True)
class Prefitted(Recipe):
    model: SuppliedModel
    reads: tuple[str, ...]
    """The columns that it reads."""
    threshold: float | None
    """Its own decision line, if it has one."""
    shares_matrices = False

    @property
    def durable(self) -> bool:
        return False

    @property
    def rebalances(self) -> bool:
        estimator = self.model.estimator
        return weighs_classes(estimator.get_params()) or resamples(estimator)

    def fingerprint(self, train: Batch) -> str:
        cells = [train.table.columns[name].given_digest for name in self.model.feed.inputs]
        return digest(id(self.model), train.names, cells)

    def fit(self, train: Batch) -> SuppliedModel:
        return replace(self.model, feed=self.model.feed.learn(train))


def _declared_thresholds(model: SuppliedModel) -> list[float]:
    """A threshold wrapper's line, for either class as the positive one, and for either kind of score."""
    wrappers = [layer for layer in fitted_layers(model.estimator) if isinstance(layer, THRESHOLDS)]
    lines = [getattr(wrapper, "best_threshold_", None) or getattr(wrapper, "threshold", 0.0) for wrapper in wrappers]
    return [
        float(way) for line in lines if line != "auto" for way in (line, 1 - line, -line, expit(line), expit(-line))
    ]


def _roundest(above: float, at_most: float) -> float:
    """People choose round numbers, so of the lines that fit its labels the roundest is the likeliest."""
    floors = (math.floor(at_most * 10**places) / 10**places for places in range(12))
    return next((line for line in floors if above < line <= at_most), float(at_most))


def own_threshold(model: SuppliedModel, answers: Prediction) -> float | None:
    """The least score that the model labels positive; None if that is the usual line, or if no line explains it.

    Its labels have the last word, since a class of the user's may keep its line anywhere.
    """
    if model.task.name != "binary" or len(np.unique(answers.score)) <= 2:
        return None
    score = answers.score.astype(float)
    flagged = answers.label == 1
    highest_unflagged = score[~flagged].max(initial=-np.inf)
    lowest_flagged = score[flagged].min(initial=np.inf)
    usual = 0.5 if answers.probabilities else 0.0
    for line in (*_declared_thresholds(model), usual):
        if highest_unflagged <= line <= lowest_flagged:
            return None if line == usual else max(line, float(np.nextafter(highest_unflagged, np.inf)))
    return (
        _roundest(highest_unflagged, lowest_flagged) if -np.inf < highest_unflagged < lowest_flagged < np.inf else None
    )


def as_it_came(name: str, estimator: Any, feed: Feed, rows: Batch) -> Prefitted:
    """`estimator` is our copy. It is tried on the rows, and raises if it cannot take them in this form."""
    task = rows.table.task
    if task.classifies:
        name_classes(estimator, task.originals)
    model = SuppliedModel(estimator, feed.learn(rows), class_codes(estimator, task), task)
    answers = model.predict(rows)
    if task.name == "binary" and numbers_its_classes(estimator, task):
        # Its 1 may be the positive class or the later label in sorted order. The training rows tell which.
        score = answers.score
        if score[rows.y == 1].mean() < score[rows.y == 0].mean():
            model.codes = model.codes[::-1]
            answers = model.predict(rows)
    return Prefitted(name=name, model=model, reads=rows.names, threshold=own_threshold(model, answers))
