"""Quick refits with which the leakage checks question the table, and how their errors are compared."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.data.plan import Plan
from auditkit.data.splits import cut_down
from auditkit.data.table import Column, Folds, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.models.builtin import Constant, probe
from auditkit.models.recipe import Recipe
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import standard_error
from auditkit.stats.scores import Score

Names = tuple[str, ...]
CLEARLY = 1.64
"""Standard errors of sampling by which a score must drop. Size is what raises a finding; this only guards it."""


@dataclass(frozen=True, eq=False)
class Probe:
    engine: Engine
    table: Table
    folds: Folds
    recipe: Recipe

    @staticmethod
    def of(context: Context) -> "Probe":
        table = context.dataset.table
        size = context.effort.probe_rows
        folds = tuple(cut_down(table, fold, size, context.seed) for fold in context.dataset.plan.working)
        return Probe(context.engine, table, folds, probe(table.task, context.seed))

    def with_columns(self, columns: dict[str, Column]) -> "Probe":
        return replace(self, table=self.table.with_columns(columns))

    def score(self, names: Names) -> Score:
        recipe = self.recipe if names else Constant()
        metric = self.table.task.natural_metric
        return self.engine.score(recipe, self.table, names, Plan(self.folds, ()), metric)

    def most_used(self, names: Names) -> str:
        fits = self.engine.fits(Job(self.recipe, self.table, names, fold) for fold in self.folds)
        return names[int(np.argmax(np.sum([fit.usage for fit in fits], axis=0)))]


def growth(with_it: Score, without: Score) -> float:
    """How many times larger the error is without. An error of a fraction of a row counts as no smaller."""
    least = 0.2 / max(with_it.design.scarce, 1) if with_it.metric.best else 1e-12
    return (without.shortfall + least) / (with_it.shortfall + least)


def hurts(with_it: Score, without: Score, factor: float) -> bool:
    """Whether the error grows by `factor`, and by more than the scored rows could explain."""
    design = with_it.design
    sampling = standard_error(with_it.terms - without.terms) * np.sqrt(design.reuse / design.inflation)
    return growth(with_it, without) >= factor and bool(with_it.value - without.value > CLEARLY * sampling)


def both(with_it: Score, without: Score, audited: Context | None = None) -> dict[str, Difference | Estimate]:
    """Give the context if the scores are the audited recipe's, and not a probe's."""
    estimate = Score.estimate if audited is None else audited.estimate
    return {"with": estimate(with_it), "without": estimate(without)}


def less(names: Names, removed: Names | set[str]) -> Names:
    return tuple(name for name in names if name not in removed)
