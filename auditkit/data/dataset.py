"""Build what the checks work on, and the holdout that they cannot reach."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from auditkit import compat
from auditkit.data.assemble import Assembled, assemble, moments
from auditkit.data.column import Column
from auditkit.data.copies import find_copies
from auditkit.data.derive import Lineage
from auditkit.data.describe import describe
from auditkit.data.inputs import Inputs
from auditkit.data.plan import Plan, plan_folds, plan_holdout
from auditkit.data.roles import FEATURE_ROLES, assign_roles
from auditkit.data.scoring import choose_metric
from auditkit.data.splits import merge_units, time_blocks
from auditkit.data.table import Split, Table
from auditkit.data.target import encode_target
from auditkit.errors import InputError, require_columns
from auditkit.io import limits
from auditkit.io.schema import Schema
from auditkit.results.summary import DataSummary, Role, SplitSummary
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.metrics import Metric
from auditkit.study import Study

HOLDOUT_TIME_BLOCKS = 5
"""Few and long, so that rows which resemble their neighbours in time fall into one block."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The training rows. Every choice is made on these."""

    study: Study
    table: Table
    plan: Plan
    metric: Metric
    roles: dict[str, Role]
    features: tuple[str, ...]
    """The columns that the audited model is offered."""
    rounds: tuple[tuple[str, tuple[str, ...]], ...]
    """Each round's name, and the columns up to and including it."""
    lineage: dict[str, Lineage]
    copies: Array
    """A row and its copies share a number."""
    groups: Array | None
    together: Array
    """Rows with one number are copies of each other or in one group."""
    own_splitter: bool
    numbers: Array
    """Each row's place in the user's file, from 1."""
    schema: Schema
    made: dict[str, Schema]
    """How the table was read, and the types that cleaning and derive made. A saved model keeps both."""

    def plain(self, columns: tuple[str, ...] | None = None) -> tuple[str, ...]:
        """Those of the columns that the built-in models can use."""
        return tuple(name for name in columns or self.features if self.roles[name] in FEATURE_ROLES)


@dataclass(frozen=True, eq=False)
class Holdout:
    table: Table
    """All rows; `split` tells the training rows from those held out."""
    split: Split
    supplied: bool
    """Whether it is the user's test table, which may overlap the training rows."""
    copied: Array
    shares_group: Array
    numbers: Array
    """Each row's place in its own file, from 1."""


def _features(study: Study, inputs: Inputs, rows: Assembled, roles: dict[str, Role]) -> tuple[str, ...]:
    """The columns on offer. Those that a given model does not take are marked unused in `roles`."""
    usable = [name for name, role in roles.items() if role in FEATURE_ROLES]
    offered = inputs.offered
    if offered is None:
        offered = tuple(name for name in roles if name in usable or name in inputs.wanted)
    require_columns(offered, roles, "the model")
    read = [name for name in offered if name not in inputs.unread]
    if study.target in read:
        raise InputError(f"The model takes the target {study.target!r} as a column. Refit it without.")
    roles |= {name: "unused" for name in usable if name not in read}
    features = tuple(name for name in read if roles[name] not in ("dropped", "unavailable", "champion"))
    if not features and not study.scores:
        raise InputError(
            "No column is left to predict from: all are identifiers, free text, dates, constant or dropped. "
            "Name any that should be used under `keep` in study.yml."
        )
    if absent := [name for name in features if name in rows.untested]:
        raise InputError(f"The test table has no column {absent[0]!r}. Add it there, or drop it from the audit.")
    return features


def _table(study: Study, inputs: Inputs, rows: Assembled, roles: dict[str, Role]) -> Table:
    frame = rows.frame
    classifies = compat.classifies(inputs.estimator)
    target = frame[study.target]
    task, y = encode_target(target, rows.given.get(study.target, target), study, rows.known, classifies)
    if classifies is not None and classifies != task.classifies:
        kind = "classifier" if classifies else "regressor"
        raise InputError(f"The model is a {kind}, and the task is set to {task.name}. Change one of them.")
    if (scarce := task.scarce(y[: rows.known])) < limits.MIN_CLASS_ROWS:
        raise InputError(
            f"Too few rows: the rarer class of {study.target!r} has {scarce}, and an audit needs at least "
            f"{limits.MIN_CLASS_ROWS}. Give a larger table, or merge rare classes."
        )
    columns = {}
    for name, values in frame.items():
        measured = pd.api.types.is_numeric_dtype(values) or pd.api.types.is_datetime64_any_dtype(values)
        categorical = roles[name] == "category" or not measured
        columns[name] = Column(values, rows.given.get(name, values), categorical, rows.written.get(name))
    weights = np.ones(len(y)) if study.weight is None else frame[study.weight].to_numpy(float)
    order = moments(frame, study)
    times = None if order is None else pd.factorize(order, sort=True)[0]
    return Table(task, columns, y, weights / weights[: rows.known].mean(), np.arange(len(y)), times)


def _rounds(rows: Assembled, features: tuple[str, ...]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    rounds = []
    so_far = set()
    for stage, own in rows.rounds:
        so_far |= set(own)
        if columns := tuple(name for name in features if name in so_far):
            rounds.append((stage, columns))
    return tuple(rounds)


def _divided(units: Array, held_out: Rows, finer: tuple[Array, ...]) -> Array:
    """Held-out rows of one moment or one group are divided by the first of the finer units that tells them apart."""
    divided = units.copy()
    for kind in finer:
        if len(np.unique(divided[held_out])) == 1:
            divided[held_out] = units.max() + 1 + kind[held_out]
    return divided


def build_dataset(study: Study, inputs: Inputs) -> tuple[Dataset, Holdout | None, DataSummary]:
    rows = assemble(study, inputs)
    roles = assign_roles(rows, study)
    features = _features(study, inputs, rows, roles)
    whole = _table(study, inputs, rows, roles)
    everything = np.arange(len(whole))

    compared = [whole.columns[name] for name in features if roles[name] in FEATURE_ROLES]
    copies = find_copies(compared, whole.y, rows.known) if compared else everything
    groups = None
    if study.group is not None:
        codes = whole.columns[study.group].codes
        groups = np.where(codes < 0, -1 - everything, codes)
    together = copies if groups is None else merge_units(copies, groups)
    whole = replace(whole, units=together)

    split = None
    if inputs.test is not None:
        split = Split(everything[: rows.known], everything[rows.known :])
    elif inputs.splitter is None and not study.split.leave_one_out and not study.scores:
        split = plan_holdout(whole, together, study, chooses=inputs.estimator is None)
    train = everything if split is None else split.train
    if whole.times is not None:
        blocks = np.full(len(whole), -1)
        blocks[train] = time_blocks(whole.times[train])
        if split is not None:
            blocks[split.test] = blocks.max() + 1 + time_blocks(whole.times[split.test], HOLDOUT_TIME_BLOCKS)
        whole = replace(whole, units=blocks)
    if split is not None:
        whole = replace(whole, units=_divided(whole.units, split.test, (together, copies)))

    table = whole if split is None else whole.take(train)
    own_groups = None if groups is None else groups[train]
    metric = choose_metric(study.metric, inputs.scorer, table)
    plan = plan_folds(table, together[train], own_groups, study, inputs.splitter, rows.kept, metric)
    _check_metric(study, metric, plan)
    dataset = Dataset(
        study,
        table,
        plan,
        metric,
        roles,
        features,
        _rounds(rows, features),
        rows.lineage,
        copies[train],
        own_groups,
        together[train],
        inputs.splitter is not None,
        rows.numbers[train],
        rows.schema,
        rows.made,
    )
    holdout = None
    if split is not None:
        copied, shares_group = (
            np.isin(key[split.test], key[train]) for key in (copies, everything if groups is None else groups)
        )
        holdout = Holdout(whole, split, inputs.test is not None, copied, shares_group, rows.numbers)
    copied_rows = int(np.sum((copies != everything)[: rows.known]))
    return (
        dataset,
        holdout,
        describe(study, rows, whole, roles, features, _split_summary(dataset, holdout, copied_rows)),
    )


def _check_metric(study: Study, metric: Metric, plan: Plan) -> None:
    if plan.pooled and metric.needs_rows:
        raise InputError(
            f"{metric.name} ranks rows within a fold, and these folds (as with leave-one-out) do not each hold "
            "two classes. Choose a metric such as accuracy or neg_log_loss, or use larger folds."
        )
    wished = max((score for score in (study.goal, study.pass_marks.score) if score is not None), default=None)
    if wished is not None and metric.best is not None and wished > metric.best:
        raise InputError(
            f"The goal or pass mark {wished:g} is above {metric.best:g}, the best that {metric.name} can be. "
            "Give shares as fractions, and losses as negative numbers."
        )


def _split_kind(dataset: Dataset) -> Literal["leave_one_out", "custom", "forward", "grouped", "stratified"]:
    study = dataset.study
    if study.split.leave_one_out:
        return "leave_one_out"
    if dataset.own_splitter:
        return "custom"
    if study.forward:
        return "forward"
    return "grouped" if study.group else "stratified"


def _split_summary(dataset: Dataset, holdout: Holdout | None, copies: int) -> SplitSummary:
    study = dataset.study
    unit: Literal["row", "group"] = "group" if study.group else "row"
    source: Literal["table", "share"] = "table" if holdout and holdout.supplied else "share"
    return SplitSummary(
        kind=_split_kind(dataset),
        folds=len(dataset.plan.folds),
        repeats=study.split.repeats,
        unit="time" if study.forward else unit,
        training_rows=len(dataset.table),
        holdout_rows=0 if holdout is None else len(holdout.split.test),
        holdout="none" if holdout is None else source,
        copies=copies,
        one_class_folds=dataset.plan.one_class,
        folds_left_out=dataset.plan.left_out,
    )
