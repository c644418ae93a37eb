"""The one thing that checks ask of the engine, and its answer."""

import io
from dataclasses import dataclass, fields

import numpy as np

from auditkit.data.table import Split, Table, digest
from auditkit.models.explain import sampled_contributions
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe
from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Scored


@dataclass(frozen=True, eq=False)
class Job:
    """Fit a recipe on some columns of a split's training rows, and predict its test rows."""

    recipe: Recipe
    table: Table
    columns: tuple[str, ...]
    split: Split
    explain: bool = False

    @property
    def data_key(self) -> str:
        cells = [(name, self.table.columns[name].digest) for name in self.columns]
        return digest(self.table.digest, cells, self.split.digest)

    @property
    def key(self) -> str:
        """Jobs with one key give one fit."""
        return digest(self.recipe.fingerprint(self.batches()[0]), self.data_key, self.explain)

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

    def scored(self, job: Job) -> Scored:
        return Scored(*job.table.truth(job.split), self.score, self.label, self.probabilities)

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez(stream, **{part.name: getattr(self, part.name) for part in fields(self)})
        return stream.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> "Fit":
        with np.load(io.BytesIO(data)) as stored:
            return Fit(**{name: array if array.ndim else array.item() for name, array in stored.items()})


def perform(job: Job, train: Batch, test: Batch) -> Fit:
    model = job.recipe.fit(train)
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
    )
