"""How much of an effort a model can afford. A cheap model gets all of it, and a costly one what its verdicts need."""

import numpy as np

from auditkit.data.dataset import Dataset
from auditkit.data.splits import cut_down
from auditkit.data.table import Folds, Table
from auditkit.models.lighter import lighter
from auditkit.models.recipe import Recipe
from auditkit.models.work import Work, work_of
from auditkit.study.effort import EFFORTS, Effort

FEWEST_SCORED = 200
"""Rows of the rarer class that a comparison scores at the least, however much its fits cost."""
SCORED_IN_ONE_FOLD = 2000
"""With this many in one fold, a second would seldom change which of two trials is ahead."""
FEWEST_EXPLAINED_ROWS = 100
ROWS_FOR_A_STAND_IN = 1000
"""Of the rarer class. On fewer, a ranking of the columns can turn on the difference between the two models."""
SEED_FOLDS = 2
FITS_A_TRIAL = 3
"""A typical trial's cost, in fits of the untuned model: most are dropped after a fold or two, and many are larger."""


def work_on_a_fold(dataset: Dataset, recipe: Recipe, columns: tuple[str, ...]) -> Work:
    return work_of(recipe, dataset.table, columns, len(dataset.plan.working[-1].train))


def affordable_folds(table: Table, folds: Folds, work: float, effort: Effort, fewest: int = 2) -> Folds:
    """The last of the folds: as many as the effort affords for a fit of this cost, and enough to judge by."""
    scored = np.cumsum([table.task.scarce(table.y[fold.test]) for fold in reversed(folds)])
    needed = int(np.searchsorted(scored, FEWEST_SCORED)) + 1
    afforded = int(effort.refit_work / max(work, 1e-9))
    return folds[-max(afforded, needed, fewest) :]


def trial_folds(table: Table, folds: Folds, work: float, effort: Effort) -> Folds:
    """For fits that carry no verdict: one fold cannot show how much of a difference is the fit's own randomness.

    Groups and periods differ by more than their rows, so one fold of those never stands for the rest.
    """
    independent = not table.clustered and table.times is None
    ample = table.task.scarce(table.y[folds[-1].test]) >= SCORED_IN_ONE_FOLD
    return affordable_folds(table, folds, work, effort, fewest=1 if independent and ample else 2)


def affordable_trials(wanted: int, work: float, effort: Effort) -> int:
    afforded = int(effort.search_work / max(FITS_A_TRIAL * work, 1e-9))
    return min(wanted, max(afforded, effort.fewest_trials))


def curve_folds(dataset: Dataset, recipe: Recipe, columns: tuple[str, ...]) -> Folds:
    work = work_on_a_fold(dataset, recipe, columns)
    return affordable_folds(dataset.table, dataset.plan.working, work.fit, EFFORTS[dataset.study.effort])


def stand_in(dataset: Dataset, recipe: Recipe, columns: tuple[str, ...]) -> Recipe:
    """A lighter model of the same family if this one is costly, for refits whose answer is the same with either."""
    costly = work_on_a_fold(dataset, recipe, columns).fit > EFFORTS[dataset.study.effort].refit_work / 4
    ample = dataset.table.task.scarce(dataset.table.y) >= ROWS_FOR_A_STAND_IN
    return lighter(recipe) if costly and ample else recipe


def explained_rows(dataset: Dataset, recipe: Recipe, columns: tuple[str, ...]) -> int:
    effort = EFFORTS[dataset.study.effort]
    afforded = effort.refit_work / 2 / max(work_on_a_fold(dataset, recipe, columns).explained_row, 1e-9)
    return min(effort.explained_rows, max(int(afforded), FEWEST_EXPLAINED_ROWS))


def seed_folds(dataset: Dataset, recipe: Recipe, columns: tuple[str, ...]) -> Folds:
    effort = EFFORTS[dataset.study.effort]
    work = work_on_a_fold(dataset, recipe, columns)
    folds = trial_folds(dataset.table, dataset.plan.working, work.fit, effort)[-SEED_FOLDS:]
    return tuple(cut_down(dataset.table, fold, effort.search_rows, dataset.study.seed, columns) for fold in folds)
