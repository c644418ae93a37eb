"""What the figures that people act on become without the suspects."""

from typing import Any

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.evidence import HonestDriver
from auditkit.checks.leakage_ablation.probe import Names
from auditkit.data.splits import cut_down
from auditkit.data.table import Split
from auditkit.engine.job import Job
from auditkit.stats.estimates import Estimate

LISTED_DRIVERS = 3


def _drivers(honest: Context) -> tuple[HonestDriver, ...]:
    """By mean absolute SHAP value. A model that has learned nothing has no drivers."""
    audited = honest.selection.audited
    if not audited.columns or not honest.beats_chance:
        return ()
    table = honest.dataset.table
    fold = cut_down(table, honest.dataset.plan.working[-1], honest.effort.probe_rows, honest.seed, audited.columns)
    rows = np.random.default_rng(honest.seed).permutation(fold.test)[: honest.effort.explained_rows]
    [fit] = honest.engine.fits([Job(audited.recipe, table, audited.columns, Split(fold.train, rows), explain=True)])
    importance = np.abs(fit.contributions - fit.contributions.mean(axis=0)).sum(axis=2).mean(axis=0)
    leading = np.argsort(-importance, kind="stable")[:LISTED_DRIVERS]
    return tuple(
        HonestDriver(name=audited.columns[place], share=float(importance[place] / importance.sum()))
        for place in leading
        if importance[place] > 0
    )


def _plain(headline: Estimate) -> Estimate:
    return Estimate.model_validate(headline.model_dump())


def with_and_without(context: Context, suspects: Names) -> dict[str, Any]:
    """The fields of the evidence that describe the model without the suspects."""
    if not suspects:
        return {}
    honest = context.without(suspects)
    headline = honest.evaluation.headline
    return {
        "with_suspects": _plain(context.evaluation.headline),
        "without_suspects": _plain(headline),
        "basis": headline.basis,
        "goal_without_suspects": context.against_goal(headline),
        "drivers_without_suspects": _drivers(honest),
    }
