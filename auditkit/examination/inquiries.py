"""The questions that a job puts to its fitted model."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from auditkit.data.digest import digest
from auditkit.data.table import Table
from auditkit.examination.altering import Examinee, RefusedError, outputs
from auditkit.examination.drivers import Shuffles, worth_shuffling
from auditkit.examination.effects import plan_effect
from auditkit.examination.records import Answers, Effect
from auditkit.examination.stress import Bench, line_that_flags
from auditkit.models.recipe import Model
from auditkit.stats.arrays import Array, Rows

log = logging.getLogger("auditkit")
SHOWN_DRIVERS = 6
STRESSED_DRIVERS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows that the model was trained on, and then rows that it has not seen."""

    table: Table
    unseen: Rows
    columns: tuple[str, ...]
    """Those that the model is given."""
    seed: int

    @cached_property
    def digest(self) -> str:
        forms = [form for cells in self.table.columns.values() for form in (cells.values, cells.given, cells.written)]
        hashes = [pd.util.hash_pandas_object(form, index=False).to_numpy() for form in forms if form is not None]
        return digest(self.table.digest, self.unseen, self.columns, self.seed, list(self.table.columns), *hashes)

    def generator(self, purpose: int) -> np.random.Generator:
        """One for each purpose, so that no answer depends on what else was asked."""
        return np.random.default_rng([self.seed, purpose])


SHUFFLING, DRAWING, NOISE = range(3)


@dataclass(frozen=True, eq=False)
class Examination:
    """Find the model's drivers, and then their effects, their robustness, or both."""

    sample: Sample
    candidates: tuple[str, ...]
    """The columns that may be altered."""
    rows: int
    """How many rows are predicted for each alteration."""
    declared: tuple[str, ...]
    """Columns whose effect is wanted, be they drivers or not."""
    threshold: float | None
    effects: bool = True
    stress: bool = True

    @property
    def digest(self) -> str:
        asked = (self.candidates, self.rows, self.declared, self.threshold, self.effects, self.stress)
        return digest("examination", self.sample.digest, asked)

    def _effects(self, examinee: Examinee, drivers: tuple[str, ...], rows: Rows, spreads: Array) -> list[Effect]:
        names = dict.fromkeys([*drivers[:SHOWN_DRIVERS], *self.declared])
        planned = [plan_effect(examinee.table, name, rows, self.sample.generator(DRAWING)) for name in names]
        plans = [plan for plan in planned if plan is not None]
        scores = iter(examinee.scores([swap for plan in plans for swap in plan.swaps]))
        return [plan.effect([next(scores) for _ in plan.swaps], spreads) for plan in plans]

    def _answers(self, examinee: Examinee) -> Answers:
        sample = self.sample
        usual = examinee.predict(sample.table)
        rng = sample.generator(SHUFFLING)
        rows = rng.permutation(len(sample.table))[: self.rows]
        shuffles = Shuffles(examinee, worth_shuffling(examinee, self.candidates, outputs(usual)), rows, rng)
        drivers = shuffles.drivers
        effects = []
        if self.effects:
            mean = np.average(outputs(usual), axis=0, weights=sample.table.weights)
            spreads = np.sqrt(np.average((outputs(usual) - mean) ** 2, axis=0, weights=sample.table.weights))
            effects = self._effects(examinee, drivers, rows, spreads)
        stress = None
        if self.stress:
            bench = Bench(examinee, sample.unseen, usual, self.threshold)
            stress = bench.stress(drivers[:STRESSED_DRIVERS], sample.generator(NOISE))
        return Answers(
            probabilities=usual.probabilities,
            drivers=drivers,
            effects=tuple(effects),
            interactions=shuffles.interactions() if self.effects else (),
            stress=stress,
        )

    def answer(self, model: Model) -> str:
        try:
            answers = self._answers(Examinee(model, self.sample.table, self.sample.columns))
        except RefusedError as error:
            log.info("The model refused rows with altered cells", exc_info=error.__cause__)
            answers = Answers(refused=True)
        return answers.model_dump_json()


@dataclass(frozen=True, eq=False)
class SameTreatment:
    """Treat another model as an examination treated the first."""

    sample: Sample
    drivers: tuple[str, ...]
    flagged: float | None
    """The share of rows that the first model flags. This one's line is set to flag as many."""

    @property
    def digest(self) -> str:
        return digest("same treatment", self.sample.digest, self.drivers, self.flagged)

    def answer(self, model: Model) -> str:
        sample = self.sample
        examinee = Examinee(model, sample.table, sample.columns)
        usual = examinee.predict(sample.table)
        line = None
        if self.flagged is not None:
            line = line_that_flags(self.flagged, usual.score[sample.unseen], sample.table.weights[sample.unseen])
        stress = Bench(examinee, sample.unseen, usual, line).stress(self.drivers, sample.generator(NOISE))
        return stress.model_dump_json()
