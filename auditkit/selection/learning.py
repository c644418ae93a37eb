"""How a score depends on the number of training rows."""

import logging

import numpy as np

from auditkit.data.dataset import Dataset
from auditkit.data.plan import Plan
from auditkit.data.splits import sample_of_rows
from auditkit.data.table import Folds, Split
from auditkit.engine.core import Engine
from auditkit.selection.search import Candidate
from auditkit.stats.scores import compare

log = logging.getLogger("auditkit")
FEWEST_ROWS = 40
FEWEST_CLASS_ROWS = 10
HALVED_FOLDS = 2


def on_fewer_rows(dataset: Dataset, columns: tuple[str, ...], folds: Folds, share: float) -> Plan | None:
    """The folds with a share of their training rows; None if that leaves too few to fit."""
    table = dataset.table
    smaller = []
    for fold in folds:
        size = len(fold.train) * share
        if size < FEWEST_ROWS or table.task.scarce(table.y[fold.train]) * share < FEWEST_CLASS_ROWS:
            return None
        rows = sample_of_rows(table, fold.train, round(size), dataset.study.seed, columns)
        smaller.append(Split(rows, fold.test))
    return Plan(tuple(smaller), ())


def gain_from_all_rows(dataset: Dataset, engine: Engine, audited: Candidate) -> float:
    """What the model should gain when it is trained on all the rows, and not on a fold's share of them.

    It is drawn out from the gain of the last doubling, taking the error to fall as one over the root of the rows.
    """
    if dataset.own_splitter or dataset.plan.pooled or dataset.study.forward:
        return 0.0
    whole = Plan(dataset.plan.working[-HALVED_FOLDS:], ())
    if audited.recipe.most_rows(dataset.table) <= len(whole.folds[-1].train):
        return 0.0
    halved = on_fewer_rows(dataset, audited.columns, whole.folds, 0.5)
    if halved is None:
        return 0.0
    after = engine.score(audited.recipe, dataset.table, audited.columns, whole, dataset.metric)
    try:
        before = engine.score(audited.recipe, dataset.table, audited.columns, halved, dataset.metric)
    except Exception:  # A model that needs more rows than these is still worth its audit.
        log.info("The model could not be fitted on half the rows", exc_info=True)
        return 0.0
    doubling = compare(after, before)
    if doubling.verdict != "better":
        return 0.0
    trained_share = len(whole.folds[-1].train) / len(dataset.table)
    return float(doubling.value * (1 - np.sqrt(trained_share)) / (np.sqrt(2) - 1))
