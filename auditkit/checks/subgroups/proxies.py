"""Which features stand in for a protected column? They are chosen on half of the rows, and scored on the rest."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Proxies, StandIn
from auditkit.checks.subgroups.groups import Group, groups_of
from auditkit.data.splits import halves, thin
from auditkit.data.table import Split, Table
from auditkit.data.task import Task
from auditkit.engine.job import Job
from auditkit.models.builtin import probe
from auditkit.segmenting.bands import bands_of
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import AUC, Scored
from auditkit.stats.scores import Design, Score

MOST_ROWS = 6_000
LISTED = 5
JOINT_COLUMNS = 30
MEMBERSHIP = Task("binary", ("outside", "inside"), (0, 1))


@dataclass(frozen=True, eq=False)
class _Guess:
    """Membership of a group, guessed from one column by the group's share in each of the column's bands."""

    column: str
    band: Array
    shares: Array
    strength: float
    """The share of the variance that the bands explain among the training rows, less what chance gives."""


def _guess(column: str, band: Array, group: Group, split: Split) -> _Guess:
    member = group.inside[split.train]
    overall = member.mean()
    rows = np.bincount(band[split.train], minlength=band.max() + 1)
    members = np.bincount(band[split.train], member, len(rows))
    chi_square = np.sum((members - rows * overall) ** 2 / np.maximum(rows, 1)) / (overall * (1 - overall))
    strength = (chi_square - np.count_nonzero(rows) + 1) / len(member)
    return _Guess(column, band, (members + overall) / (rows + 1), float(strength))


def _auc(rows: Scored) -> Estimate:
    return Score(AUC, (rows,), Design(MEMBERSHIP.scarce(rows.y))).estimate()


def _alone(guess: _Guess, table: Table, split: Split) -> StandIn:
    shares = guess.shares[guess.band[split.test]]
    return StandIn(column=guess.column, auc=_auc(Scored(*table.truth(split), shares, shares, True)))


def _sample(context: Context, names: tuple[str, ...]) -> tuple[Table, Split]:
    table = context.dataset.table
    narrow = replace(table, columns={name: table.columns[name] for name in names}, times=None)
    sample = narrow.take(thin(narrow, np.arange(len(table)), MOST_ROWS, context.seed))
    return sample, Split(*halves(sample, np.arange(len(sample)), context.seed))


def _on_both_sides(group: Group, split: Split) -> bool:
    sides = (group.inside[split.train], group.inside[split.test])
    return min(MEMBERSHIP.scarce(side.astype(int)) for side in sides) >= SHARED.judge_rows


def proxies_of(context: Context, protected: str) -> Proxies | None:
    """For the group that some feature tells best. None without other features, or without the rows."""
    features = tuple(name for name in context.dataset.plain() if name != protected)
    if not features:
        return None
    sample, split = _sample(context, (protected, *features))
    named = [group for group in groups_of(protected, sample.columns[protected]) if group.levels]
    groups = [group for group in named if _on_both_sides(group, split)]
    if not groups:
        return None
    bands = {name: bands_of(name, sample.columns[name]).band for name in features}
    guesses = {group: [_guess(name, band, group, split) for name, band in bands.items()] for group in groups}
    group = max(groups, key=lambda group: round(max(guess.strength for guess in guesses[group]), 9))
    ranked = sorted(guesses[group], key=lambda guess: -guess.strength)

    table = replace(sample, task=MEMBERSHIP, y=group.inside.astype(int))
    leading = [_alone(guess, table, split) for guess in ranked[:LISTED]]
    stand_ins = [entry for entry in leading if entry.auc.value >= CUTOFFS.proxy_auc and entry.auc.low > 0.5]
    joint = tuple(guess.column for guess in ranked[:JOINT_COLUMNS])
    [together] = context.engine.parts([Job(probe(MEMBERSHIP, context.seed), table, joint, split)])
    return Proxies(
        column=protected,
        is_feature=context.refittable and protected in context.dataset.features,
        level=group.levels[0],
        together=_auc(together),
        stand_ins=tuple(sorted(stand_ins, key=lambda entry: -entry.auc.value)),
    )
