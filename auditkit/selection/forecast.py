"""How long an audit is likely to take, reckoned before its first fit. It is good to a factor of about two."""

from collections.abc import Sequence

from auditkit.data.dataset import Dataset
from auditkit.models.builtin import ladder, probe
from auditkit.models.recipe import Recipe
from auditkit.models.staged import staged
from auditkit.models.work import work_of
from auditkit.selection.budget import FITS_A_TRIAL, affordable_trials, work_on_a_fold
from auditkit.study.effort import EFFORTS

REFITS = 16
"""What the checks' refits of the audited model add up to, in fits on a whole fold."""
PROBES = 60
SECONDS_A_UNIT = 1.5
"""Preparing, predicting and scoring come on top of the fits, and a tuned model is larger than its default."""
PARALLEL_SHARE = 0.95


def likely_seconds(dataset: Dataset, adapters: Sequence[Recipe], cores: int) -> float:
    study = dataset.study
    table = dataset.table
    effort = EFFORTS[study.effort]
    rungs = ladder(table.task, len(table), study.seed)
    own = [*adapters[:1], *(staged(spec, study, table.task) for spec in study.candidates)]
    models = own or rungs[-1:]

    def on_a_fold(recipe: Recipe) -> float:
        return work_on_a_fold(dataset, recipe, dataset.features).fit

    def on_rows(recipe: Recipe, rows: int) -> float:
        return min(work_of(recipe, table, dataset.features, rows).fit, on_a_fold(recipe))

    def search(recipe: Recipe) -> float:
        trial = on_rows(recipe, effort.search_rows)
        trials = study.tuning.trials or affordable_trials(effort.trials, trial, effort)
        return FITS_A_TRIAL * trials * trial + len(dataset.plan.folds) * on_a_fold(recipe)

    work = len(dataset.plan.folds) * sum(map(on_a_fold, [*rungs, *own]))
    work += sum(search(recipe) for recipe in models if recipe.space) * min(len(dataset.rounds), 2)
    work += (REFITS + (study.bootstrap or 0)) * max(map(on_a_fold, models))
    work += PROBES * on_rows(probe(table.task, study.seed), effort.probe_rows)
    return SECONDS_A_UNIT * work * (1 - PARALLEL_SHARE + PARALLEL_SHARE / cores)
