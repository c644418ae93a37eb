"""Make fits in this process, on matrices that are prepared once for each fold."""

import threading
from collections import OrderedDict

from auditkit.engine.job import Fit, Job, perform
from auditkit.models.preparation import Batch

PREPARED_CELLS = 40_000_000
PREPARED_FOLDS = 40


class Local:
    def __init__(self) -> None:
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
            while len(prepared) > 1 and (
                len(prepared) > PREPARED_FOLDS
                or sum(len(train.rows) * len(train.names) for train, _ in prepared.values()) > PREPARED_CELLS
            ):
                prepared.popitem(last=False)
        return batches

    def fit(self, job: Job) -> Fit:
        return perform(job, *self._batches(job))

    def close(self) -> None:
        self._prepared.clear()
