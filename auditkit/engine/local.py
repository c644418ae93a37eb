"""Make fits in this process, on matrices that are prepared once for each fold."""

import threading
from collections import OrderedDict
from typing import Any

import sklearn

from auditkit.engine.generators import guard_generators
from auditkit.engine.job import Fit, Job, perform
from auditkit.engine.kept import KeptModels
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe

PREPARED_CELLS = 25_000_000
PREPARED_FOLDS = 40
Settings = dict[str, Any]
"""What `sklearn.get_config` gives. scikit-learn keeps them for each thread apart."""


def settings_for(recipe: Recipe, callers: Settings) -> Settings:
    """The user's model runs under the caller's settings, and ours under the defaults of a new thread."""
    return {} if recipe.shares_matrices else callers


class Local:
    def __init__(self, settings: Settings) -> None:
        guard_generators()
        self.kept = KeptModels()
        self._settings = settings
        self._prepared: OrderedDict[str, tuple[Batch, Batch]] = OrderedDict()
        self._lock = threading.Lock()

    def _batches(self, job: Job) -> tuple[Batch, Batch]:
        # A user's model may read cells that the key does not cover, so it shares nothing.
        if not job.recipe.shares_matrices:
            return job.batches()
        key = job.data_key
        prepared = self._prepared
        with self._lock:
            batches = prepared[key] = prepared.pop(key) if key in prepared else job.batches()
            while (
                len(prepared) > PREPARED_FOLDS
                or sum(len(train.rows) * len(train.names) for train, _ in prepared.values()) > PREPARED_CELLS
            ):
                prepared.popitem(last=False)
        return batches

    def fit(self, job: Job) -> Fit:
        with sklearn.config_context(**settings_for(job.recipe, self._settings)):
            train, test = self._batches(job)
            return perform(job, self.kept.fitted(job, train), test)

    def close(self) -> None:
        self._prepared.clear()
