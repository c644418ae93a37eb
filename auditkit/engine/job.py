"""The one thing that checks ask of the engine, and its answer."""

import io
import threading
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np

from auditkit.data.digest import digest
from auditkit.data.table import Split, Table
from auditkit.models.explain import sampled_contributions
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Recipe
from auditkit.models.work import work_of
from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Scored

_PARSING = threading.Lock()
"""numpy reads an array's header with `ast`, which on Python 3.11 can fail when two threads use it at once."""


class Inquiry(Protocol):
    """Questions for a fitted model, such as its predictions on altered cells. They are put where it was fitted."""

    @property
    def digest(self) -> str: ...

    def answer(self, model: Model) -> str:
        """JSON, so that it can be kept and sent with the fit."""


@dataclass(frozen=True, eq=False)
class Job:
    """Fit a recipe on some columns of a split's training rows, and predict its test rows."""

    recipe: Recipe
    table: Table
    columns: tuple[str, ...]
    split: Split
    explain: bool = False
    inquiry: Inquiry | None = None
    keep: bool = False
    """A hint that other jobs will ask about the same model. It changes no answer."""
    urgent: bool = False
    """A hint that a long chain of jobs waits for this one."""

    @property
    def priority(self) -> float:
        """After the urgent jobs come the longest, so that short ones are left to fill the last gaps."""
        return np.inf if self.urgent else work_of(self.recipe, self.table, self.columns, len(self.split.train)).fit

    @property
    def _cells(self) -> list[tuple[str, str]]:
        return [(name, self.table.columns[name].digest) for name in self.columns]

    @property
    def data_key(self) -> str:
        return digest(self.table.digest, self._cells, self.split.digest)

    @property
    def model_key(self) -> str:
        """Jobs with one such key fit the same model."""
        return digest(
            self.recipe.fingerprint(self.batches()[0]), self.table.digest, self._cells, self.split.train_digest
        )

    @property
    def key(self) -> str:
        """Jobs with one key give one fit."""
        inquiry = None if self.inquiry is None else self.inquiry.digest
        return digest(self.model_key, self.split.test_digest, self.explain, inquiry)

    def batches(self) -> tuple[Batch, Batch]:
        return Batch(self.table, self.columns, self.split.train), Batch(self.table, self.columns, self.split.test)


@dataclass(frozen=True, eq=False)
class Fit:
    score: Array
    label: Array
    probabilities: bool
    rounds: int
    usage: Array
    contributions: Array
    exact: bool
    shapes: Array
    answer: str = ""
    """To the job's inquiry."""

    def scored(self, job: Job) -> Scored:
        return Scored(*job.table.truth(job.split), self.score, self.label, self.probabilities)

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez(stream, **{part.name: getattr(self, part.name) for part in fields(self)})
        return stream.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> "Fit":
        with _PARSING, np.load(io.BytesIO(data)) as stored:
            return Fit(**{name: array if array.ndim else array.item() for name, array in stored.items()})


def perform(job: Job, model: Model, test: Batch) -> Fit:
    prediction = model.predict(test)
    usage = model.usage()
    contributions = model.contributions(test) if job.explain else np.empty(0)
    exact = contributions is not None
    if contributions is None:
        contributions = sampled_contributions(model, test, np.arange(len(job.table)))
    return Fit(
        prediction.score,
        prediction.label,
        prediction.probabilities,
        model.rounds,
        np.empty(0) if usage is None else usage,
        contributions,
        exact,
        np.array(model.shapes),
        "" if job.inquiry is None else job.inquiry.answer(model),
    )
