"""What differs between binary, multiclass and regression problems."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import AUC, R_SQUARED, Metric, Scored
from auditkit.study.blocks import TaskName


@dataclass(frozen=True)
class Task:
    name: TaskName
    classes: tuple[str, ...] = ()
    """In the order of their codes. In a binary task the positive class is last."""
    originals: tuple[Any, ...] = ()
    """The classes as the user spelt them."""

    @property
    def classifies(self) -> bool:
        return bool(self.classes)

    @property
    def outputs(self) -> int:
        """How many numbers a model learns for each row."""
        return len(self.classes) if self.name == "multiclass" else 1

    @property
    def natural_metric(self) -> Metric:
        """The default, and the metric in which leaks are measured."""
        return AUC if self.classifies else R_SQUARED

    @property
    def guessing_error(self) -> float:
        """One minus the natural metric of a constant guess."""
        return 0.5 if self.classifies else 1.0

    @property
    def other_metrics(self) -> tuple[str, ...]:
        if not self.classifies:
            return "r2", "neg_root_mean_squared_error", "neg_mean_absolute_error"
        return (
            "roc_auc",
            "average_precision" if self.name == "binary" else "f1_macro",
            "f1_weighted",
            "accuracy",
        )

    def scarce(self, y: Array) -> int:
        """The rows that limit what can be known: those of the second largest class, or all in regression."""
        return int(np.sort(np.bincount(y, minlength=2))[-2]) if self.classifies else len(y)

    def rarest(self, y: Array) -> int:
        """The rows of the smallest class, or all in regression."""
        return int(np.bincount(y).min()) if self.classifies else len(y)

    def affords_holdout(self, y: Array, share: float) -> bool:
        needed = SHARED.holdout_class_rows if self.classifies else SHARED.holdout_rows
        return self.rarest(y) * share >= needed

    def strata(self, y: Array) -> Array:
        """Classes, or in regression the fifths of the target."""
        return y if self.classifies else np.searchsorted(np.quantile(y, [0.2, 0.4, 0.6, 0.8]), y)

    def signals(self, y: Array) -> Array:
        """The target as numeric columns: itself, or an indicator for each of the ten largest classes."""
        if self.name != "multiclass":
            return y.astype(float)[:, None]
        counts = np.bincount(y)
        largest = np.argsort(-counts, kind="stable")[: min(10, np.count_nonzero(counts))]
        indicators: Array = (y[:, None] == largest).astype(float)
        return indicators

    def forecast(self, rows: Scored) -> Scored:
        """One number a row, beside what came of it. With several classes: the top score, and whether it was right."""
        if self.name != "multiclass":
            return replace(rows, score=rows.score.astype(float))
        right = (rows.score.argmax(axis=1) == rows.y).astype(int)
        return replace(rows, y=right, score=rows.score.max(axis=1).astype(float))

    def is_literal(self, rows: Scored) -> bool:
        """Whether the scores are forecasts of the outcome, as against points on a scale of their own."""
        return rows.probabilities or not self.classifies

    def class_forecasts(self, rows: Scored) -> dict[int, Scored]:
        """With several classes, each of the ten largest that can be judged, against the rest. Else nothing."""
        if self.name != "multiclass":
            return {}
        counts = np.bincount(rows.y)
        largest = [int(code) for code in np.argsort(-counts, kind="stable")[:10] if counts[code] >= SHARED.judge_rows]
        return {
            code: replace(rows, y=(rows.y == code).astype(int), score=rows.score[:, code].astype(float))
            for code in largest
        }

    def bias_size(self, rows: Scored, predicted: float, observed: float) -> float:
        """How far a mean outcome lies above its forecast: in log-odds, or in regression in typical errors."""
        if not self.classifies:
            typical = np.sqrt(np.average((rows.y - rows.score) ** 2, weights=rows.weights))
            return float((observed - predicted) / typical) if typical else 0.0
        half_a_row = 0.5 / len(rows.y)
        shares = np.clip([predicted, observed], half_a_row, 1 - half_a_row)
        odds = shares / (1 - shares)
        return float(np.log(odds[1] / odds[0]))

    def misses(self, rows: Scored) -> Array:
        """How far off each row's answer is: 1 for a wrong class, or the absolute error."""
        return np.asarray(rows.label != rows.y if self.classifies else np.abs(rows.score - rows.y), dtype=float)

    def explained_output(self, y: Array) -> tuple[int, str | None]:
        """The output that an explanation shows, and the class that it speaks for: of several, the largest."""
        if self.name == "multiclass":
            largest = int(np.argmax(np.bincount(y)))
            return largest, self.classes[largest]
        return 0, self.classes[-1] if self.classifies else None

    def decide(self, score: Array, cut: float = 0.5) -> Array:
        """The label that goes with a score."""
        if not self.classifies:
            return score
        return (score > cut).astype(np.int16) if score.ndim == 1 else score.argmax(axis=1).astype(np.int16)
