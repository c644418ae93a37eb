"""The audited model on fewer training rows, and on the rows that it was trained on."""

import numpy as np

from auditkit.checks.baseline.evidence import CurvePoint
from auditkit.checks.context import Context
from auditkit.data.plan import Plan
from auditkit.data.table import Split
from auditkit.models.preparation import Batch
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


def row_limit(context: Context) -> int | None:
    """The rows of a fold that the audited model trains on, where that is not all of them."""
    limit = context.selection.audited.recipe.most_rows(context.dataset.table)
    return limit if limit < len(context.dataset.plan.working[-1].train) else None


def learning_curve(context: Context) -> tuple[tuple[CurvePoint, ...], Difference | None]:
    whole = context.curve_plan
    columns = context.selection.audited.columns
    fold_rows = len(whole.folds[-1].train)
    limit = row_limit(context)
    # Beyond its limit the model would only be given other rows, and the curve would seem to have levelled off.
    used = 1 if limit is None else limit / fold_rows
    smaller = [on_fewer_rows(context.dataset, columns, whole.folds, used * share) for share in CURVE_SHARES]
    plans = [plan for plan in (*smaller, whole) if plan is not None]
    scores = context.engine.each(lambda plan: _scored(context, plan), plans)
    sizes = [round(np.mean([len(fold.train) for fold in plan.folds])) for plan in plans]
    points = tuple(
        CurvePoint(rows=min(size, limit or size), score=context.estimate(score))
        for size, score in zip(sizes, scores, strict=True)
        if score is not None
    )
    *_, halved, full = (None, *scores)
    if halved is None or full is None:
        return points[-1:], None
    return points, compare(full, halved)


def training_score(context: Context) -> float | None:
    table = context.dataset.table
    rows = context.dataset.plan.working[-1].train
    recipe = context.selection.audited.recipe
    trained = Batch(table, (), rows).thinned(recipe.most_rows(table), recipe.seed)
    seen = trained.thinned(TRAINING_ROWS, context.seed).rows
    score = _scored(context, Plan((Split(rows, seen),), ()))
    return None if score is None else score.value
