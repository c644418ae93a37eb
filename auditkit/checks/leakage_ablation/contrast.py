"""A loose split against a strict one: how leaks between rows are measured."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names, Probe, both, growth, hurts, row_budget
from auditkit.data.plan import WORKING_FOLDS
from auditkit.data.splits import scorable, shuffled_folds, thin
from auditkit.data.table import Folds, Table
from auditkit.engine.core import design_of
from auditkit.models.boosting import Boosting
from auditkit.results.records import Finding, Parameter, Severity
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Score

SMALL_TABLE = 500
STRICT_DEALS = 3
MEMORISER = {"max_depth": 6, "learning_rate": 0.4, "n_estimators": 50, "max_bin": 128}
"""Deep trees that learn fast memorise readily, which is what a loose split rewards."""


@dataclass(frozen=True, eq=False)
class Contrast:
    loose: Score
    strict: Score
    matters: bool

    def finding(self, code: str, severity: Severity, kind: str, columns: Names = (), **facts: Parameter) -> Finding:
        return Finding(
            code=code,
            severity=severity if self.matters else "note",
            kind=kind,
            columns=columns,
            estimates=both(self.loose, self.strict),
            facts={"by": "probe", "matters": self.matters, **facts},
        )


def memorised(context: Context, table: Table, names: Names, folds: Folds) -> Score:
    recipe = Boosting(name="XGBoost", seed=context.seed, params=MEMORISER)
    return Probe(context.engine, table, folds, recipe).score(names)


def sample_of(context: Context, units: Array) -> tuple[Table, Rows]:
    """As many training rows as the budget allows, in whole units."""
    table = context.dataset.table
    rows = thin(replace(table, units=units), np.arange(len(table)), row_budget(context, table), context.seed)
    return table if len(rows) == len(table) else table.take(rows), rows


def inflated(table: Table, loose: Score, strict: Score) -> bool:
    drop = (loose.value - strict.value) / table.task.guessing_error
    return growth(loose, strict) >= SHARED.split_growth and drop >= CUTOFFS.split_drop


def in_units(score: Score, table: Table, folds: Folds, units: Array) -> Score:
    """The same predictions, as uncertain as these units are few."""
    parts = tuple(replace(part, units=units[fold.test]) for part, fold in zip(score.parts, folds, strict=True))
    return Score(score.metric, parts, design_of(replace(table, units=units), folds))


def on_rows_of(score: Score, folds: Folds, like: Score, other: Folds) -> Score:
    """One split's predictions, regrouped into the other's folds so that the two can be paired."""
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    joined = Scored.join(score.parts)
    return Score(score.metric, tuple(joined.take(order[fold.test]) for fold in other), like.design)


def by_units(context: Context, names: Names, loose_units: Array, strict_units: Array) -> Contrast | None:
    """None where the units leave too few folds to score."""
    table, rows = sample_of(context, strict_units)
    loose = shuffled_folds(table, loose_units[rows], WORKING_FOLDS, context.seed + 1)
    # Which few groups share a fold is luck, so small tables are dealt several times.
    deals = STRICT_DEALS if len(table) < SMALL_TABLE else 1
    dealt = [shuffled_folds(table, strict_units[rows], WORKING_FOLDS, context.seed + 1 + k) for k in range(deals)]
    strict = scorable(table, sum(dealt, ()))
    if len(scorable(table, loose)) < len(loose) or len(strict) < 2:
        return None
    loose_score, strict_score = context.engine.each(
        lambda folds: memorised(context, table, names, folds), [loose, strict]
    )
    paired = on_rows_of(loose_score, loose, strict_score, strict)
    if not (inflated(table, loose_score, strict_score) and hurts(paired, strict_score, SHARED.split_growth)):
        return Contrast(loose_score, strict_score, matters=False)
    return Contrast(loose_score, in_units(strict_score, table, strict, strict_units[rows]), matters=True)
