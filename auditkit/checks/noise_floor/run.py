"""How large must a difference be to mean anything here?"""

from itertools import cycle, islice

import numpy as np

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.noise_floor.cutoffs import CUTOFFS
from auditkit.checks.noise_floor.evidence import Bootstrap, NoiseFloor, Verdict
from auditkit.data.plan import Plan
from auditkit.data.splits import scorable
from auditkit.data.table import Split
from auditkit.data.task import Task
from auditkit.engine.job import Job
from auditkit.results.records import Finding, Outcome
from auditkit.selection.budget import seed_folds
from auditkit.stats.arrays import Rows
from auditkit.stats.auc import hanley_mcneil
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import TAIL, interval, margin, spread_limits, standard_error
from auditkit.stats.metrics import AUC
from auditkit.stats.scores import Score


def _seed_scores(context: Context, plan: Plan) -> list[float]:
    """The audited recipe under other seeds, on fixed folds, so that only the fit's own randomness moves."""
    dataset = context.dataset
    audited = context.selection.audited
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
        count = unit.max() + 1
        times_drawn = rng.multinomial(count, np.full(count, 1 / count))
        return np.repeat(rows, times_drawn[unit])

    splits = []
    everything = np.arange(len(table))
    for fold in islice(cycle(working), refits):
        train = drawn(everything if table.times is None else fold.train)
        splits.append(Split(train, np.setdiff1d(everything, train) if table.times is None else fold.test))
    scores = np.sort(context.audited_over(Plan(scorable(table, tuple(splits)), ())).folds)
    low, middle, high = np.quantile(scores, [TAIL, 0.5, 1 - TAIL])
    return Bootstrap(scores=tuple(scores), middle=Estimate(value=middle, low=low, high=high))


def _by_class_counts(score: Score) -> float | None:
    """One fold's standard error from its two class counts alone."""
    if score.metric is not AUC or score.parts[0].score.ndim > 1:
        return None
    errors = [hanley_mcneil(score.value, int(part.y.sum()), int((1 - part.y).sum())) for part in score.parts]
    return _root_mean_square(errors)


def _root_mean_square(errors: list[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _fold_scores(score: Score, task: Task) -> tuple[Estimate, ...]:
    metric = score.metric
    return tuple(
        interval(float(value), margin(terms), task.scarce(part.y), metric.best, metric.worst)
        for value, terms, part in zip(score.folds, score.fold_terms, score.parts, strict=True)
    )


def _spread(score: Score) -> Estimate:
    spread = float(np.std(score.folds, ddof=1))
    low, high = spread_limits(len(score.folds))
    return Estimate(value=spread, low=spread * low, high=spread * high, enough=score.design.scarce >= SHARED.judge_rows)


def _verdict(spread: Estimate, sampling: float, skill: float) -> Verdict:
    if not spread.enough:
        return "too_few"
    # Refitting adds some spread of its own, and a perfect score leaves none to compare with.
    beyond_sampling = sampling > 0 and spread.low > CUTOFFS.fold_excess * sampling
    return "unstable" if beyond_sampling and spread.value > CUTOFFS.least_spread * skill else "quiet"


def run(context: Context) -> Outcome:
    score = context.out_of_fold
    if len(score.folds) < 2:
        return not_tested("The splitter gives one fold, so there is no spread to measure."), []
    spread = _spread(score)
    sampling = _root_mean_square([standard_error(terms) for terms in score.fold_terms])
    audited = context.selection.audited
    seeded = Plan(seed_folds(context.dataset, audited.recipe, audited.columns), ())
    seeds = _seed_scores(context, seeded) if context.refittable else []
    seed_rows = len(seeded.folds[-1].train)
    refits = context.dataset.study.bootstrap if context.refittable else 0
    evidence = NoiseFloor(
        verdict=_verdict(spread, sampling, skill=abs(score.value - context.selection.constant.score.value)),
        folds=_fold_scores(score, context.dataset.table.task),
        spread=spread,
        sampling=sampling,
        hanley_mcneil=_by_class_counts(score),
        seeds=tuple(seeds),
        seed_spread=float(np.std(seeds, ddof=1)) if seeds else None,
        seed_rows=seed_rows if seeds and seed_rows < len(context.dataset.plan.working[-1].train) else None,
        bootstrap=_bootstrap(context, refits) if refits else None,
        smallest_difference=context.selection.floor,
    )
    return evidence, [Finding(code="noise.unstable", severity="warning")] if evidence.verdict == "unstable" else []
