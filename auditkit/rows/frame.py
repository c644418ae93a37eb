"""The table of the rows that have an out-of-sample prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from auditkit.checks.context import Context
from auditkit.checks.decisions import decided, row_errors
from auditkit.checks.samples import out_of_fold_rows
from auditkit.checks.segments.evidence import Segments
from auditkit.data.dataset import Holdout
from auditkit.data.table import Table
from auditkit.results.records import Evidence, NotRun
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.metrics import Scored

IN_ASCII = str.maketrans({"≥": ">=", "≤": "<=", "−": "-"})


@dataclass(frozen=True, eq=False)
class _Part:
    """Rows of one file that were scored in one way."""

    file: str
    scored_by: str
    table: Table
    rows: Rows
    numbers: Array
    scored: Scored


def _parts(context: Context, holdout: Holdout | None) -> list[_Part]:
    dataset = context.dataset
    evaluation = context.evaluation
    if evaluation.basis == "scores":
        scored = context.judged.scored
        rows = np.arange(len(dataset.table))
    else:
        scored, rows = out_of_fold_rows(context)
    by_folds = "cross-validation" if context.refittable else "given"
    parts = [_Part("data", by_folds, dataset.table, rows, dataset.numbers[rows], scored)]
    held_out = evaluation.held_out
    if holdout is not None and held_out is not None:
        file = "test" if holdout.supplied else "data"
        by_model = "final model" if context.refittable else "given"
        parts.append(_Part(file, by_model, holdout.table, held_out, holdout.numbers[held_out], context.judged.scored))
    return parts


def _outcomes(context: Context, rows: Scored) -> dict[str, Any]:
    task = context.dataset.table.task
    score = rows.score.astype(float)
    if not task.classifies:
        return {"actual": rows.y, "prediction": score, "error": score - rows.y}
    threshold = context.threshold
    classes = np.array(task.classes, dtype=object)
    names = ["score"] if score.ndim == 1 else [f"score_{name}" for name in classes]
    return {
        "actual": classes[rows.y],
        **dict(zip(names, score.reshape(len(score), -1).T, strict=True)),
        "prediction": classes[decided(rows, threshold)],
        "error": row_errors(rows, task, threshold, context.dataset.study.threshold.costs),
    }


def _segment_names(part: _Part, evidence: Evidence | NotRun) -> Array:
    """A row in two segments gets the first."""
    names = np.full(len(part.rows), "", dtype=object)
    segments = evidence.segments if isinstance(evidence, Segments) else ()
    for number, segment in enumerate(segments, 1):
        inside = segment.rule.holds(part.table.columns.__getitem__)[part.rows] & (names == "")
        names[inside] = f"{number} ({'weak' if segment.weak else 'hard'}): {segment.rule.words.translate(IN_ASCII)}"
    return names


def _frame(context: Context, part: _Part, segments: Evidence | NotRun) -> pd.DataFrame:
    columns = {
        "row": part.numbers,
        "table": part.file,
        **_outcomes(context, part.scored),
        "segment": _segment_names(part, segments),
        "scored_by": part.scored_by,
    }
    for name, role in context.dataset.roles.items():
        if role in ("identifier", "group"):
            column = part.table.columns[name]
            cells = column.given if column.written is None else column.written
            columns[f"{name} (table)" if name in columns else name] = cells.iloc[part.rows].to_numpy(object)
    return pd.DataFrame(columns)


def row_frame(context: Context, holdout: Holdout | None, segments: Evidence | NotRun) -> pd.DataFrame:
    frames = [_frame(context, part, segments) for part in _parts(context, holdout)]
    return pd.concat(frames).sort_values(["table", "row"])
