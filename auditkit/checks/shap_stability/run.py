"""Can the explanation be trusted?

Refits that share rows agree even about noise, so agreement is measured between halves that share none.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.shap_stability.cutoffs import CUTOFFS
from auditkit.checks.shap_stability.evidence import CrossCheck, Driver, ShapStability, Swarm
from auditkit.data.splits import halves, thin, with_every_level
from auditkit.data.table import Column, Split, Table
from auditkit.data.target import spell
from auditkit.engine.job import Job
from auditkit.models.recipe import Recipe
from auditkit.results.records import Finding, Outcome
from auditkit.selection.budget import stand_in
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import difference, margin, ratio_terms
from auditkit.stats.ranks import families, rank_correlations, ranks_of, spearman, top_overlap

TOP = 5
LISTED = 12
SWARM_BINS = 41


@dataclass(frozen=True, eq=False)
class Refits:
    """SHAP values (rows × columns × outputs) of the same unseen rows."""

    rows: Rows
    whole: Array
    pairs: list[tuple[Array, Array]]
    counterpart: Array | None
    """The same family with default settings if the audited model is tuned, and the other way round."""
    noise_level: float
    exact: bool


def _importance(values: Array) -> Array:
    importance: Array = np.abs(values - values.mean(axis=0)).sum(axis=2).mean(axis=0)
    return importance


def _refit(context: Context, recipe: Recipe) -> Refits:
    """The whole fold is fitted by the audited recipe, and the halves by `recipe`."""
    table = context.dataset.table
    audited = context.selection.audited
    effort = context.effort
    fold = context.dataset.plan.working[-1]
    names = audited.columns
    rows = np.random.default_rng(context.seed).permutation(fold.test)[: effort.explained_rows]
    pool = thin(table, fold.train, 2 * effort.probe_rows, context.seed)
    samples = [
        with_every_level(table, names, half, fold.train)
        for pair in range(effort.refit_pairs)
        for half in halves(table, pool, context.seed + pair)
    ]
    splits = [Split(train, rows) for train in (with_every_level(table, names, pool, fold.train), *samples)]
    jobs = [Job(audited.recipe, table, names, splits[0], explain=True)]
    jobs += [Job(recipe, table, names, split, explain=True) for split in splits[1:]]
    if (found := context.selection.own_search) is not None:
        other = found.default if audited.tuned else found.tuned
        jobs.append(Job(stand_in(context.dataset, other.recipe, names), table, names, splits[0], explain=True))
    fits = context.engine.fits(jobs)

    # Models find more in noise that has many values, so the column given up to shuffling is one of those.
    distinct = np.array([table.columns[name].distinct for name in names])
    spare = int(
        np.argmin(np.where(distinct >= np.quantile(distinct, 0.75), _importance(fits[0].contributions), np.inf))
    )
    noise_jobs = []
    for seed, split in enumerate(splits[1 : 1 + effort.refit_pairs]):
        shuffled = table.columns[names[spare]].take(np.random.default_rng(seed).permutation(len(table)))
        noisy = table.with_columns({names[spare]: shuffled})
        train = with_every_level(noisy, names, split.train, np.setdiff1d(np.arange(len(table)), rows))
        noise_jobs.append(Job(recipe, noisy, names, Split(train, rows), explain=True))
    noise_level = max(float(_importance(fit.contributions)[spare]) for fit in context.engine.fits(noise_jobs))

    count = min(len(fit.contributions) for fit in fits)
    values = [fit.contributions[:count].astype(float) for fit in fits]
    pairs = list(zip(values[1 : len(splits) : 2], values[2 : len(splits) : 2], strict=True))
    counterpart = values[-1] if len(values) > len(splits) else None
    return Refits(rows[:count], values[0], pairs, counterpart, noise_level, all(fit.exact for fit in fits))


def _direction(column: Column, rows: Rows, refits: list[Array]) -> Literal["up", "down", "mixed", "category"]:
    two_common_levels = column.distinct == 2 and np.bincount(column.codes + 1)[1:].min() >= SHARED.judge_rows
    if column.categorical and not two_common_levels:
        return "category"
    filled = ~np.isnan(column.numbers[rows])
    trends = np.array([spearman(column.numbers[rows][filled], values[filled]) for values in refits if filled.sum() > 2])
    if not len(trends) or abs(trends.mean()) < CUTOFFS.direction_correlation or (trends.min() < 0 < trends.max()):
        return "mixed"
    return "up" if trends.mean() > 0 else "down"


def _cross_check(table: Table, column: Column, direction: str) -> CrossCheck | None:
    """Does the plain difference of two proportions point the way that the model does?"""
    sides = [column.codes == code for code in (1, 0)]
    if table.task.name != "binary" or column.distinct != 2 or min(map(np.sum, sides)) < SHARED.judge_rows:
        return None
    (high, high_terms), (low, low_terms) = (
        ratio_terms(table.weights * table.y * side, table.weights * side, table.units) for side in sides
    )
    gap = difference(high - low, margin(high_terms - low_terms), table.task.scarce(table.y))
    counted = {"better": "up", "worse": "down"}.get(gap.verdict)
    agrees = counted == direction if counted and direction != "mixed" else None
    return CrossCheck(level=spell(column.levels[1]), difference=gap, agrees=agrees)


def _swarm(column: Column, rows: Rows, values: Array, edges: Array) -> Swarm:
    numbers = column.numbers[rows]
    shade = np.full(len(rows), 3)
    filled = ~np.isnan(numbers)
    if (not column.categorical or column.distinct == 2) and filled.any():
        # Thirds by rank among the distinct values and the rows alike, so that a flag still has two ends.
        levels, level, counts = np.unique(numbers[filled], return_inverse=True, return_counts=True)
        middle = np.cumsum(counts) - counts / 2
        spread = (middle - middle[0]) / (middle[-1] - middle[0]) if len(levels) > 1 else np.full(1, 0.5)
        shade[filled] = np.minimum(spread * 3, 2).astype(int)[level]
    clipped = np.clip(values, edges[0], edges[-1])
    return Swarm(counts=tuple(tuple(np.histogram(clipped[shade == k], edges)[0].tolist()) for k in range(4)))


def _judge(context: Context, recipe: Recipe) -> Outcome:
    table = context.dataset.table
    names = context.selection.audited.columns
    refits = _refit(context, recipe)
    each = [values for pair in refits.pairs for values in pair]
    importances = np.array([_importance(values) for values in each])
    importance = importances.mean(axis=0)
    order = np.argsort(-importance, kind="stable")

    numeric = np.array([not table.columns[name].categorical for name in names])
    sample = thin(table, np.arange(len(table)), 2000, context.seed)
    related = (np.abs(rank_correlations(table.matrix(names, sample))) >= SHARED.family) & np.outer(numeric, numeric)
    kin = families(related, order)

    def by_family(values: Array) -> Array:
        return np.stack([values[:, members].sum(axis=1) for members in kin], axis=1)

    pairs = [(by_family(first), by_family(second)) for first, second in refits.pairs]
    weights = [(_importance(first), _importance(second)) for first, second in pairs]
    weight = np.mean(weights, axis=(0, 1))
    one, other = (np.concatenate([side - side.mean(axis=0) for side in sides]) for sides in zip(*pairs, strict=True))
    consistency = 2 * np.sum(one * other, axis=(0, 2)) / np.maximum(np.sum(one**2 + other**2, axis=(0, 2)), 1e-300)
    real = (weight > CUTOFFS.noise_multiple * refits.noise_level) & (consistency >= CUTOFFS.driver_concordance)
    real &= (weight >= CUTOFFS.least_importance * weight.max()) & context.beats_chance
    ranked = np.argsort(-weight, kind="stable")

    def overlap(k: int) -> float:
        return float(np.mean([top_overlap(first, second, k) for first, second in weights]))

    # The longest head of the ranking that is all above the noise and keeps its members.
    head = int(np.argmin(np.append(real[ranked][:LISTED], False)))
    # Random heads of k overlap by k / columns, so a head that is nearly everything proves nothing.
    holding = [k for k in range(1, head + 1) if overlap(k) >= CUTOFFS.top_overlap and (k == 1 or k <= 0.7 * len(kin))]
    held = max((k for k in holding if k <= TOP), default=min(holding, default=0))
    top_k = held or min(head or TOP, TOP, max(len(kin) // 2, 1))
    verdict: Literal["stable", "unstable", "no_signal", "too_few"] = "stable" if held else "unstable"
    if not context.beats_chance:
        verdict = "no_signal" if context.selection.audited.score.estimate().enough else "too_few"

    output = int(np.argmax(np.bincount(table.y))) if table.task.name == "multiclass" else 0
    shown = (refits.whole - refits.whole.mean(axis=0))[:, :, output]
    low, high = (float(f"{end:.2g}") for end in np.quantile(shown[:, order[:3]], [0.01, 0.99]))
    edges = np.linspace(min(low, -1e-9), max(high, 1e-9), SWARM_BINS + 1)
    ranks = np.array([ranks_of(row) for row in importances])
    family_of = {member: place for place, members in enumerate(kin) for member in members}
    drivers = tuple(
        Driver(
            name=names[k],
            importance=float(importance[k]),
            low=float(importances[:, k].min()),
            high=float(importances[:, k].max()),
            best_rank=int(ranks[:, k].min()),
            worst_rank=int(ranks[:, k].max()),
            direction=(
                way := _direction(table.columns[names[k]], refits.rows, [values[:, k, output] for values in each])
            ),
            cross_check=_cross_check(table, table.columns[names[k]], way)
            if place < LISTED and real[family_of[k]]
            else None,
            above_noise=bool(real[family_of[k]]),
            family=tuple(names[member] for member in kin[family_of[k]] if member != k),
            swarm=_swarm(table.columns[names[k]], refits.rows, shown[:, k], edges) if place < LISTED else None,
        )
        for place, k in enumerate(order.tolist())
    )
    # Columns that no refit uses tie at the bottom, which would pass for agreement.
    used = weight > 0
    tuned_overlap = None
    if refits.counterpart is not None:
        own, other = (_importance(by_family(side)) for side in (refits.whole, refits.counterpart))
        tuned_overlap = top_overlap(own, other, top_k)
    evidence = ShapStability(
        verdict=verdict,
        exact=refits.exact,
        lighter=recipe is not context.selection.audited.recipe,
        refits=len(each),
        rows=len(refits.rows),
        toward=table.task.classes[output if table.task.name == "multiclass" else 1] if table.task.classifies else None,
        drivers=drivers,
        swarm_limits=(float(edges[0]), float(edges[-1])),
        above_noise=int(real.sum()),
        top=tuple(names[kin[place][0]] for place in ranked[:held]),
        top_k=top_k,
        overlap=overlap(top_k),
        agreement=float(np.mean([spearman(one[used], other[used]) for one, other in weights]))
        if used.sum() > 1
        else 1.0,
        noise_level=refits.noise_level,
        tuned_overlap=tuned_overlap,
    )
    # Real drivers of about equal weight trade places, which is no fault of the model.
    finding = Finding(code="shap.unstable", severity="note" if head > 1 else "warning")
    return evidence, [finding] if verdict == "unstable" else []


def run(context: Context) -> Outcome:
    """Fewer trees are noisier, so a ranking that holds with them holds. One that does not is judged again in full."""
    audited = context.selection.audited
    recipe = stand_in(context.dataset, audited.recipe, audited.columns)
    evidence, findings = _judge(context, recipe)
    if findings and recipe is not audited.recipe:
        return _judge(context, audited.recipe)
    return evidence, findings
