"""Fitted models that are kept for further questions: several checks ask about the model of the same fold."""

import copy
import threading
from collections import OrderedDict

from auditkit.engine.job import Job
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model
from auditkit.models.work import is_boosted

MOST_MODELS = 12


def _may_keep(job: Job) -> bool:
    """Boosted models are slow to fit and small to hold. A forest can take gigabytes."""
    return job.keep and job.recipe.durable and is_boosted(job.recipe)


class KeptModels:
    """Each job gets a copy of the model as it was fitted, so no answer depends on what was asked before."""

    def __init__(self) -> None:
        self._models: OrderedDict[str, Model] = OrderedDict()
        self._lock = threading.Lock()

    def concern(self, job: Job) -> bool:
        return _may_keep(job) or job.model_key in self._models

    def fitted(self, job: Job, train: Batch) -> Model:
        key = job.model_key
        with self._lock:
            if key in self._models:
                return copy.deepcopy(self._models[key])
        model = job.recipe.fit(train)
        if _may_keep(job):
            with self._lock:
                self._models[key] = copy.deepcopy(model)
                if len(self._models) > MOST_MODELS:
                    self._models.popitem(last=False)
        return model
