"""Two sets of out-of-sample predictions: one to search, and one on which to confirm what was found."""

from dataclasses import replace
from functools import cache

import numpy as np

from auditkit.checks.context import Context
from auditkit.data.splits import halves, thin
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.selection.evaluation import Judged
from auditkit.stats.arrays import Rows
from auditkit.stats.metrics import Scored

SEARCH_ROWS = 20_000


def part_of(judged: Judged, rows: Rows) -> Judged:
    return replace(judged, scored=judged.scored.take(rows), column=cache(lambda name: judged.column(name).take(rows)))


def _bare_table(scored: Scored, task: Task) -> Table:
    return Table(task, {}, scored.y, scored.weights, scored.units)


def search_and_confirm_rows(scored: Scored, task: Task, seed: int) -> tuple[Rows, Rows]:
    """Two halves that share no group, copy or block of time. The first is thinned to what a search needs."""
    table = _bare_table(scored, task)
    search, confirm = halves(table, np.arange(len(table)), seed)
    return thin(table, search, SEARCH_ROWS, seed), confirm


def out_of_fold_rows(context: Context) -> tuple[Scored, Rows]:
    """One out-of-fold prediction for each training row that has one, and the places of those rows."""
    tested = np.concatenate([fold.test for fold in context.dataset.plan.folds])
    rows, first = np.unique(tested, return_index=True)
    return Scored.join(context.selection.audited.score.parts).take(first), rows


def search_and_confirm(context: Context) -> tuple[Judged, Judged]:
    """With a holdout of our own, the training rows are searched and all the judged rows confirm.

    A user's test table or fitted model may have faults that the training rows cannot show, so there, as
    without a holdout, the judged rows are halved.
    """
    judged = context.judged
    table = context.dataset.table
    if context.evaluation.basis != "holdout":
        search, confirm = search_and_confirm_rows(judged.scored, table.task, context.seed)
        return part_of(judged, search), part_of(judged, confirm)
    scored, rows = out_of_fold_rows(context)
    kept = thin(_bare_table(scored, table.task), np.arange(len(rows)), SEARCH_ROWS, context.seed)
    training = replace(
        judged, scored=scored.take(kept), column=cache(lambda name: table.columns[name].take(rows[kept]))
    )
    return training, replace(judged, column=cache(judged.column))
