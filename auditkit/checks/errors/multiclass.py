"""The confusion matrix, and each class's precision and recall."""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.errors.cutoffs import CUTOFFS
from auditkit.checks.errors.evidence import ClassErrors, Errors, MulticlassErrors
from auditkit.results.records import Finding, Outcome
from auditkit.selection.evaluation import Judged
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import ratio

MOST_CLASSES = 60


def _share_right(judged: Judged, among: Array) -> Estimate | None:
    if not among.any():
        return None
    rows = judged.scored.take(among)
    return ratio(rows.weights * (rows.label == rows.y), rows.weights, rows.units, judged.inflation)


def _class_errors(judged: Judged, name: str | None, actual: Array, predicted: Array) -> ClassErrors:
    recall = _share_right(judged, actual)
    missed = name is not None and recall is not None and recall.enough and recall.value <= CUTOFFS.missed_recall
    return ClassErrors(
        name=name,
        rows=int(actual.sum()),
        predicted=int(predicted.sum()),
        precision=_share_right(judged, predicted),
        recall=recall,
        missed=missed,
    )


def _named_codes(context: Context) -> Array:
    """The classes with enough rows to be named, commonest first."""
    table = context.dataset.table
    size = len(table.task.classes)
    counts = np.bincount(context.judged.scored.y, minlength=size)
    known = counts + np.bincount(table.y, minlength=size) if context.evaluation.holdout else counts
    commonest = np.argsort(-counts, kind="stable")
    return commonest[known[commonest] >= SHARED.judge_rows][:MOST_CLASSES]


def _right(context: Context) -> Estimate:
    headline = context.evaluation.headline
    if headline.metric == "accuracy":
        return Estimate(value=headline.value, low=headline.low, high=headline.high, enough=headline.enough)
    rows = context.judged.scored
    return ratio(rows.weights * (rows.label == rows.y), rows.weights, rows.units, context.judged.inflation)


def _findings(classes: list[ClassErrors], shares: Array) -> list[Finding]:
    """One finding for them all, named after the commonest."""
    missed = [place for place, entry in enumerate(classes) if entry.missed]
    if not missed:
        return []
    # Even the best model may never choose a small class, if another is always likelier.
    is_large = shares[missed].max() >= CUTOFFS.missed_share
    return [
        Finding(
            code="errors.class_missed",
            severity="warning" if is_large else "note",
            facts={"name": classes[missed[0]].name, "share": float(shares[missed].sum())},
        )
    ]


def run(context: Context) -> Outcome:
    judged = context.judged
    rows = judged.scored
    task = context.dataset.table.task
    named = _named_codes(context)
    names: list[str | None] = [task.classes[code] for code in named]
    if len(named) < len(task.classes):
        names.append(None)
    place_of_code = np.full(len(task.classes), len(named))
    place_of_code[named] = np.arange(len(named))
    actual = place_of_code[rows.y]
    predicted = place_of_code[rows.label]
    confusion = np.zeros((len(names), len(names)))
    np.add.at(confusion, (actual, predicted), rows.weights)
    classes = [_class_errors(judged, name, actual == place, predicted == place) for place, name in enumerate(names)]
    errors = MulticlassErrors(
        right=_right(context),
        guess_right=float(np.bincount(rows.y, rows.weights).max() / rows.weights.sum()),
        classes=tuple(classes),
        confusion=tuple(map(tuple, confusion.tolist())),
        never_predicted=len(np.setdiff1d(rows.y, rows.label)),
    )
    return Errors(multiclass=errors), _findings(classes, confusion.sum(axis=1) / confusion.sum())
