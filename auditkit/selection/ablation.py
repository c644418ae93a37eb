"""The audited model without the columns that are suspected of leaking, scored as the headline is."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from auditkit.selection.choice import Selection
from auditkit.selection.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class Ablated:
    columns: tuple[str, ...]
    selection: Selection
    evaluation: Evaluation


class Ablation:
    """Scores one set of columns in an audit, so that no check can compare sets on the holdout."""

    def __init__(self, selection: Selection, evaluate: Callable[[Selection], Evaluation]) -> None:
        self._selection = selection
        self._evaluate = evaluate
        self._lock = threading.Lock()
        self._ablated: Ablated | None = None

    def on(self, columns: tuple[str, ...]) -> Ablated:
        with self._lock:
            if self._ablated is None:
                selection = self._selection.restricted_to(columns)
                self._ablated = Ablated(columns, selection, self._evaluate(selection))
        if self._ablated.columns != columns:
            raise RuntimeError("The holdout scores one ablation only: that of the leakage check's suspects.")
        return self._ablated
