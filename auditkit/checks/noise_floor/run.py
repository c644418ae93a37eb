"""How large must a difference be to mean anything here?"""

from itertools import cycle, islice

import numpy as np

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.noise_floor.cutoffs import CUTOFFS
from auditkit.checks.noise_floor.evidence import Bootstrap, NoiseFloor
from auditkit.data.plan import Plan
from auditkit.data.splits import scorable
from auditkit.data.table import Split
from auditkit.engine.job import Job
from auditkit.results.records import Finding, Outcome
from auditkit.stats.arrays import Rows
from auditkit.stats.auc import hanley_mcneil
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import TAIL, interval, margin, spread_limits, standard_error
from auditkit.stats.metrics import AUC

SEED_FOLDS = 2


def _seed_scores(context: Context) -> list[float]:
    """The audited recipe under other seeds, on fixed folds, so that only the fit's own randomness moves."""
    dataset = context.dataset
    audited = context.selection.audited
    plan = Plan(dataset.plan.working[-SEED_FOLDS:], ())
    recipes = [
        audited.recipe,
        *(audited.recipe.reseeded(context.seed + k) for k in range(1, context.effort.seeds)),
    ]
    first, second = context.engine.fits(
        Job(recipe, dataset.table, audited.columns, plan.folds[-1]) for recipe in recipes[:2]
    )
    if np.array_equal(first.score, second.score):
        # It draws nothing from its seed, so further refits would only repeat these.
        recipes = [audited.recipe for _ in recipes]
    return context.engine.each(
        lambda recipe: context.engine.score(recipe, dataset.table, audited.columns, plan, dataset.metric).value,
        recipes,
    )


def _bootstrap(context: Context, refits: int) -> Bootstrap:
    """Refit on units drawn with replacement, and score the rest; forward in time, score each fold's later rows."""
    table = context.dataset.table
    working = context.dataset.plan.working
    rng = np.random.default_rng(context.seed)

    def drawn(rows: Rows) -> Rows:
        _, unit = np.unique(table.units[rows], return_inverse=True)
        return np.repeat(rows, rng.multinomial(unit.max() + 1, np.full(unit.max() + 1, 1 / (unit.max() + 1)))[unit])

    splits = []
    everything = np.arange(len(table))
    for fold in islice(cycle(working), refits):
        train = drawn(everything if table.times is None else fold.train)
        splits.append(Split(train, np.setdiff1d(everything, train) if table.times is None else fold.test))
    scores = np.sort(context.audited_over(Plan(scorable(table, tuple(splits)), ())).folds)
    low, middle, high = np.quantile(scores, [TAIL, 0.5, 1 - TAIL])
    return Bootstrap(scores=tuple(scores), middle=Estimate(value=middle, low=low, high=high))


def run(context: Context) -> Outcome:
    dataset = context.dataset
    metric = context.dataset.metric
    score = context.out_of_fold
    if len(score.folds) < 2:
        return not_tested("The splitter gives one fold, so there is no spread to measure."), []
    spread = float(np.std(score.folds, ddof=1))
    low, high = (spread * factor for factor in spread_limits(len(score.folds)))
    sampling = float(np.sqrt(np.mean([standard_error(terms) ** 2 for terms in score.fold_terms])))
    by_counts = None
    if metric is AUC and dataset.table.task.name == "binary":
        counts = [(int(part.y.sum()), int((1 - part.y).sum())) for part in score.parts]
        by_counts = float(np.sqrt(np.mean([hanley_mcneil(score.value, *count) ** 2 for count in counts])))
    seeds = _seed_scores(context) if context.refittable else []
    enough = score.design.scarce >= SHARED.judge_rows
    # Refitting adds some spread of its own, and a perfect score leaves none to compare with.
    skill = abs(score.value - context.selection.constant.score.value)
    unstable = low > CUTOFFS.fold_excess * sampling > 0 and spread > CUTOFFS.least_spread * skill
    evidence = NoiseFloor(
        verdict="too_few" if not enough else "unstable" if unstable else "quiet",
        folds=tuple(
            interval(float(value), margin(terms), dataset.table.task.scarce(part.y), metric.best, metric.worst)
            for value, terms, part in zip(score.folds, score.fold_terms, score.parts, strict=True)
        ),
        spread=Estimate(value=spread, low=low, high=high, enough=enough),
        sampling=sampling,
        hanley_mcneil=by_counts,
        seeds=tuple(seeds),
        seed_spread=float(np.std(seeds, ddof=1)) if seeds else None,
        bootstrap=_bootstrap(context, dataset.study.bootstrap)
        if dataset.study.bootstrap and context.refittable
        else None,
        smallest_difference=context.selection.floor,
    )
    return evidence, [Finding(code="noise.unstable", severity="warning")] if evidence.verdict == "unstable" else []
