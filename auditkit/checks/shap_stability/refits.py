"""Refit the audited recipe, and have each refit explain the same unseen rows.

Refits that share rows agree even about noise, so they come in pairs of halves that share none.
"""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.data.splits import halves, thin, with_every_level
from auditkit.data.table import Split
from auditkit.engine.job import Job
from auditkit.models.recipe import Recipe
from auditkit.selection.budget import explained_rows, stand_in
from auditkit.stats.arrays import Array, Rows

MANY_VALUES = 0.75
"""The quantile, among the columns, of the number of distinct values that a shuffled column has at least."""


@dataclass(frozen=True, eq=False)
class Refits:
    """SHAP values, as rows × columns × outputs."""

    rows: Rows
    whole: Array
    halves: list[Array]
    """The two halves of each pair follow each other."""
    counterpart: Array | None
    """The same kind of model with default settings if the audited one is tuned, and the other way round."""
    noise_level: float
    """The importance of a shuffled column."""
    exact: bool

    @property
    def importances(self) -> Array:
        """Halves × columns."""
        return np.array([importance_of(values) for values in self.halves])

    def summed(self, families: list[list[int]]) -> "Refits":
        """With one column for each family."""

        def by_family(values: Array) -> Array:
            return np.stack([values[:, members].sum(axis=1) for members in families], axis=1)

        return replace(
            self,
            whole=by_family(self.whole),
            halves=[by_family(values) for values in self.halves],
            counterpart=None if self.counterpart is None else by_family(self.counterpart),
        )


def importance_of(values: Array) -> Array:
    importance: Array = np.abs(values - values.mean(axis=0)).sum(axis=2).mean(axis=0)
    return importance


def _splits(context: Context, explained: Rows) -> list[Split]:
    """A sample of a fold's training rows, and then its halves."""
    table = context.dataset.table
    train = context.dataset.plan.working[-1].train
    pool = thin(table, train, 2 * context.effort.probe_rows, context.seed)
    samples = [pool]
    for pair in range(context.effort.refit_pairs):
        samples += halves(table, pool, context.seed + pair)
    names = context.selection.audited.columns
    return [Split(with_every_level(table, names, rows, train), explained) for rows in samples]


def _counterpart(context: Context) -> Recipe | None:
    found = context.selection.own_search
    if found is None:
        return None
    audited = context.selection.audited
    other = found.default if audited.tuned else found.tuned
    return stand_in(context.dataset, other.recipe, audited.columns)


def _noise_level(context: Context, recipe: Recipe, splits: list[Split], importance: Array) -> float:
    table = context.dataset.table
    names = context.selection.audited.columns
    # Models find more in noise that has many values, so the column given up to shuffling is one of those.
    distinct = np.array([table.columns[name].distinct for name in names])
    spare = int(np.argmin(np.where(distinct >= np.quantile(distinct, MANY_VALUES), importance, np.inf)))
    jobs = []
    for seed, split in enumerate(splits):
        shuffled = table.columns[names[spare]].take(np.random.default_rng(seed).permutation(len(table)))
        noisy = table.with_columns({names[spare]: shuffled})
        train = with_every_level(noisy, names, split.train, np.setdiff1d(np.arange(len(table)), split.test))
        jobs.append(Job(recipe, noisy, names, Split(train, split.test), explain=True))
    return max(float(importance_of(fit.contributions)[spare]) for fit in context.engine.fits(jobs))


def refit(context: Context, recipe: Recipe) -> Refits:
    """The whole sample is fitted by the audited recipe, and its halves by `recipe`."""
    table = context.dataset.table
    audited = context.selection.audited
    unseen = context.dataset.plan.working[-1].test
    count = explained_rows(context.dataset, audited.recipe, audited.columns)
    explained = np.random.default_rng(context.seed).permutation(unseen)[:count]
    splits = _splits(context, explained)
    jobs = [Job(audited.recipe, table, audited.columns, splits[0], explain=True)]
    jobs += [Job(recipe, table, audited.columns, split, explain=True) for split in splits[1:]]
    counterpart = _counterpart(context)
    if counterpart is not None:
        jobs.append(Job(counterpart, table, audited.columns, splits[0], explain=True))
    fits = context.engine.fits(jobs)
    # A costly model explains only the first of the rows.
    count = min(len(fit.contributions) for fit in fits)
    values = [fit.contributions[:count].astype(float) for fit in fits]
    return Refits(
        rows=explained[:count],
        whole=values[0],
        halves=values[1 : len(splits)],
        counterpart=None if counterpart is None else values[-1],
        noise_level=_noise_level(context, recipe, splits[1 : 1 + context.effort.refit_pairs], importance_of(values[0])),
        exact=all(fit.exact for fit in fits),
    )
