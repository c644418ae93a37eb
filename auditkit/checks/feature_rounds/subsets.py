"""How few columns do as well as all of them."""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.feature_rounds.cutoffs import CUTOFFS
from auditkit.checks.feature_rounds.evidence import FeatureRounds, Subset
from auditkit.engine.core import design_of
from auditkit.engine.job import Job
from auditkit.models.builtin import probe
from auditkit.selection.budget import stand_in
from auditkit.stats.arrays import Array
from auditkit.stats.scores import Score, compare

MOST_SUBSETS = 4


def _most_used(names: tuple[str, ...], usage: Array, size: int) -> tuple[str, ...]:
    return tuple(names[place] for place in np.argsort(-usage, kind="stable")[:size])


def _smallest_enough(subsets: list[Subset], skill: float) -> Subset | None:
    """A subset is enough if it, and every larger one, is not detectably worse and can lose only little."""
    enough = None
    for subset in reversed(subsets):
        worst_loss = -subset.against_all.low
        if subset.against_all.verdict in ("worse", "too_few") or worst_loss > CUTOFFS.subset_loss * skill:
            break
        enough = subset
    return enough


def by_subset(context: Context) -> FeatureRounds:
    engine = context.engine
    audited = context.selection.audited
    table = context.dataset.table
    folds = context.curve_plan.folds
    names = context.dataset.plain()
    probes = engine.fits(Job(probe(table.task, context.seed), table, names, fold) for fold in folds)
    recipe = stand_in(context.dataset, audited.recipe, audited.columns)
    whole = engine.score(recipe, table, audited.columns, context.curve_plan, context.dataset.metric)

    def subset(size: int, score: Score) -> Subset:
        return Subset(columns=size, score=context.estimate(score), against_all=compare(score, whole))

    def on_top(size: int) -> Subset:
        jobs = []
        for fit, fold in zip(probes, folds, strict=True):
            top = sorted(_most_used(names, fit.usage, size), key=names.index)
            jobs.append(Job(recipe, table, tuple(top), fold))
        return subset(size, Score(context.dataset.metric, engine.parts(jobs), design_of(table, folds)))

    sizes = {round(len(names) ** (step / MOST_SUBSETS)) for step in range(MOST_SUBSETS)}
    smaller = engine.each(on_top, sorted(sizes - {len(audited.columns)}))
    enough = _smallest_enough(smaller, skill=whole.value - context.selection.constant.value)
    usage = np.sum([fit.usage for fit in probes], axis=0)
    return FeatureRounds(
        subsets=(*smaller, subset(len(audited.columns), whole)),
        subset_folds=context.fewer_folds,
        lighter=recipe is not audited.recipe,
        enough=enough,
        leading=_most_used(names, usage, enough.columns) if enough else (),
    )
