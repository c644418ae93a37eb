"""A recipe is a way to fit a model; fitting it gives a Model."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from auditkit.data.digest import digest
from auditkit.data.table import Table
from auditkit.models.preparation import Batch
from auditkit.stats.arrays import Array
from auditkit.study.blocks import Range

CHUNK_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Prediction:
    score: Array
    label: Array
    probabilities: bool

    @staticmethod
    def in_chunks(predict: "Callable[[Array], Prediction]", coded: Array) -> "Prediction":
        """For a model that spreads its input over many more columns."""
        parts = [predict(coded[at : at + CHUNK_ROWS]) for at in range(0, len(coded), CHUNK_ROWS)]
        score = np.concatenate([part.score for part in parts])
        return Prediction(score, np.concatenate([part.label for part in parts]), parts[0].probabilities)


class Model(ABC):
    rounds = 0
    """The number of trees, where early stopping chose it."""
    shapes: Sequence[tuple[int, ...]] = ()
    """The rows and columns left after each step, where it has steps."""

    @abstractmethod
    def predict(self, batch: Batch) -> Prediction: ...

    def usage(self) -> Array | None:
        """How much the model leans on each column, where it keeps count."""
        return None

    def contributions(self, batch: Batch) -> Array | None:
        """Exact SHAP values as rows × columns × outputs, possibly for the first rows only.

        None where there is no exact method, or where its values do not add up to the model's output.
        """
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe(ABC):
    name: str
    params: dict[str, Any] = field(default_factory=dict)
    """What differs from the recipe's defaults."""
    seed: int = 0
    space: dict[str, Range] = field(default_factory=dict)
    starts: tuple[dict[str, Any], ...] = ()
    """Cheap settings that a search tries first."""

    shares_matrices: ClassVar[bool] = True
    needs_columns: ClassVar[bool] = True

    @abstractmethod
    def fit(self, train: Batch) -> Model: ...

    @property
    def durable(self) -> bool:
        """Whether the fingerprint covers all the code that a fit runs, so that fits may be kept on disk."""
        return True

    @property
    def decides(self) -> bool:
        """Whether its labels mean anything."""
        return True

    @property
    def rebalances(self) -> bool:
        """Whether class weights or resampling change the balance that the model sees."""
        return False

    def most_rows(self, table: Table) -> int:
        """Given more training rows than these, it fits on a sample."""
        return sys.maxsize

    def fingerprint(self, train: Batch) -> str:
        return digest(type(self).__name__, self.name, sorted(self.params.items()), self.seed)

    def trial(self, params: dict[str, Any], tree_levels: int) -> Self:
        """The recipe as a search tries it. One that chooses its number of trees keeps trees × depth to the limit."""
        return replace(self, params=params)

    def reseeded(self, seed: int) -> Self:
        return replace(self, seed=seed)

    def ran_out(self, rounds: list[int]) -> bool:
        """Whether a trial whose fits chose these numbers of trees was still gaining at its limit."""
        return False

    def settled(self, rounds: list[int], fewest_trees: int) -> Self:
        """The winning trial's recipe, with what its fits chose for themselves written into the parameters."""
        return self

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters that a reader would paste."""
        return self.params
