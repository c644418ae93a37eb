"""The audited model on fewer training rows, and on the rows that it was trained on."""

import numpy as np

from auditkit.checks.baseline.evidence import CurvePoint
from auditkit.checks.context import Context
from auditkit.data.plan import Plan
from auditkit.data.splits import thin, with_every_level
from auditkit.data.table import Split
from auditkit.selection.learning import on_fewer_rows
from auditkit.stats.estimates import Difference
from auditkit.stats.scorer import Unscorable
from auditkit.stats.scores import Score, compare

CURVE_SHARES = (0.25, 0.5)
TRAINING_ROWS = 5000


def _scored(context: Context, plan: Plan) -> Score | None:
    try:
        return context.audited_over(plan)
    except Unscorable:  # Trained on other rows, the model may give an answer that the metric cannot take.
        return None


def learning_curve(context: Context) -> tuple[tuple[CurvePoint, ...], Difference | None]:
    whole = context.curve_plan
    columns = context.selection.audited.columns
    smaller = [on_fewer_rows(context.dataset, columns, whole.folds, share) for share in CURVE_SHARES]
    plans = [plan for plan in (*smaller, whole) if plan is not None]
    scores = context.engine.each(lambda plan: _scored(context, plan), plans)
    points = tuple(
        CurvePoint(rows=round(np.mean([len(fold.train) for fold in plan.folds])), score=context.estimate(score))
        for plan, score in zip(plans, scores, strict=True)
        if score is not None
    )
    *_, halved, full = (None, *scores)
    if halved is None or full is None:
        return points[-1:], None
    return points, compare(full, halved)


def training_score(context: Context) -> float | None:
    table = context.dataset.table
    rows = context.dataset.plan.working[-1].train
    seen = with_every_level(table, (), thin(table, rows, TRAINING_ROWS, context.seed), rows)
    score = _scored(context, Plan((Split(rows, seen),), ()))
    return None if score is None else score.value
