"""Quick refits with which the leakage checks question the table, and how their errors are compared."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.data.column import Column
from auditkit.data.plan import Plan
from auditkit.data.splits import cut_down, scorable
from auditkit.data.table import Folds, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.models.builtin import Constant, probe
from auditkit.models.recipe import Recipe
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import standard_error
from auditkit.stats.scores import Score

Names = tuple[str, ...]
FULL_WIDTH = 40
"""Columns times outputs up to which a probe gets all the rows that the effort allows."""
FEWEST_ROWS = 1500
PLENTY_SCARCE = 300
"""Rows of the rarer class that are enough, to train on and to score."""
PLENTY_SCORED = 2000


def row_budget(context: Context, table: Table) -> int:
    """Fewer rows for more columns or classes, but never so few that a rare class is lost."""
    most = context.effort.probe_rows
    outputs = len(table.task.classes) if table.task.name == "multiclass" else 1
    affordable = most * FULL_WIDTH // (len(context.dataset.features) * outputs)
    needed = PLENTY_SCARCE * len(table) // table.task.scarce(table.y)
    return min(most, max(affordable, needed, FEWEST_ROWS))


def enough_of(table: Table, folds: Folds) -> Folds:
    """The last folds, as few as score plenty of rows; at least two."""
    for count in range(2, len(folds)):
        scored = np.concatenate([fold.test for fold in folds[-count:]])
        if len(scored) >= PLENTY_SCORED and table.task.scarce(table.y[scored]) >= PLENTY_SCARCE:
            return folds[-count:]
    return folds


@dataclass(frozen=True, eq=False)
class Probe:
    engine: Engine
    table: Table
    folds: Folds
    recipe: Recipe

    @staticmethod
    def of(context: Context, table: Table) -> "Probe":
        """`table` has the training rows, with their own target or with one class as the target."""
        size = row_budget(context, table)
        working = scorable(table, context.dataset.plan.working)
        folds = tuple(cut_down(table, fold, size, context.seed, context.dataset.features) for fold in working)
        return Probe(context.engine, table, enough_of(table, folds), probe(table.task, context.seed))

    def with_columns(self, columns: dict[str, Column]) -> "Probe":
        return replace(self, table=self.table.with_columns(columns)) if columns else self

    def score(self, names: Names) -> Score:
        recipe = self.recipe if names else Constant()
        metric = self.table.task.natural_metric
        return self.engine.score(recipe, self.table, names, Plan(self.folds, ()), metric)

    def error(self, score: Score) -> float:
        """As a share of the guessing error."""
        return score.shortfall / self.table.task.guessing_error

    def most_used(self, names: Names) -> str:
        fits = self.engine.fits(Job(self.recipe, self.table, names, fold) for fold in self.folds)
        return names[int(np.argmax(np.sum([fit.usage for fit in fits], axis=0)))]


def growth(with_it: Score, without: Score) -> float:
    """How many times larger the error is without. An error of a fraction of a row counts as no smaller."""
    scores = with_it.parts[0].score
    # In a mean over classes, one row counts for that much less.
    classes = 1 if scores.ndim == 1 else scores.shape[1]
    least = CUTOFFS.least_error_rows / max(with_it.design.scarce * classes, 1) if with_it.metric.best else 1e-12
    return (without.shortfall + least) / (with_it.shortfall + least)


def sampling_error(score: Score, paired_with: Score | None = None) -> float:
    """The standard error that the scored rows alone give to a score, or to a difference."""
    terms = score.terms if paired_with is None else score.terms - paired_with.terms
    return float(standard_error(terms) * np.sqrt(score.design.reuse / score.design.inflation))


def hurts(with_it: Score, without: Score, factor: float, guard: float = CUTOFFS.leak_guard) -> bool:
    """Whether the error grows by `factor`. Size is what raises a finding; the standard errors only guard it."""
    if growth(with_it, without) < factor:
        return False
    return with_it.value - without.value > guard * sampling_error(with_it, without)


def both(with_it: Score, without: Score) -> dict[str, Difference | Estimate]:
    return {"with": with_it.estimate(), "without": without.estimate()}


def less(names: Names, removed: Names | set[str]) -> Names:
    return tuple(name for name in names if name not in removed)
