"""The audited model on fewer training rows, and on the rows that it was trained on."""

import numpy as np

from auditkit.checks.baseline.evidence import CurvePoint
from auditkit.checks.context import Context
from auditkit.data.plan import Plan
from auditkit.data.splits import thin, with_every_level
from auditkit.data.table import Split
from auditkit.selection.learning import on_fewer_rows
from auditkit.stats.estimates import Difference
from auditkit.stats.scores import compare

CURVE_SHARES = (0.25, 0.5)
TRAINING_ROWS = 5000


def learning_curve(context: Context) -> tuple[tuple[CurvePoint, ...], Difference | None]:
    whole = context.curve_plan
    columns = context.selection.audited.columns
    smaller = [on_fewer_rows(context.dataset, columns, whole.folds, share) for share in CURVE_SHARES]
    plans = [plan for plan in (*smaller, whole) if plan is not None]
    scores = context.engine.each(context.audited_over, plans)
    points = tuple(
        CurvePoint(rows=round(np.mean([len(fold.train) for fold in plan.folds])), score=context.estimate(score))
        for plan, score in zip(plans, scores, strict=True)
    )
    return points, compare(scores[-1], scores[-2]) if len(scores) > 1 else None


def training_score(context: Context) -> float:
    table = context.dataset.table
    rows = context.dataset.plan.working[-1].train
    seen = with_every_level(table, (), thin(table, rows, TRAINING_ROWS, context.seed), rows)
    return context.audited_over(Plan((Split(rows, seen),), ())).value
