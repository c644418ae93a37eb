"""One fit of the user's model with nothing running beside it, to hear its warnings and find its own threshold."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from auditkit.data.dataset import Dataset
from auditkit.data.splits import sample_of_rows
from auditkit.errors import InputError
from auditkit.models.anatomy import THRESHOLDS, layers, unwrap
from auditkit.models.prefitted import Prefitted, own_threshold
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe
from auditkit.models.supplied import Supplied, SuppliedModel

MOST_ROWS = 5000
INDEX_ROWS = 50


@dataclass(frozen=True, eq=False)
class Rehearsal:
    fitted: Prefitted | None = None
    threshold: float | None = None
    warnings: tuple[str, ...] = ()
    """Their kinds. Their text could hold a cell or a path."""


def _ran_out(estimator: Any) -> bool:
    """Whether a fitted solver used up its iterations. Boosting is meant to."""
    final = unwrap(estimator)[1]
    limit = getattr(final, "max_iter", None)
    if not hasattr(final, "n_iter_") or hasattr(final, "max_bins") or getattr(final, "tol", None) is None:
        return False
    return limit is not None and final.n_iter_ is not None and bool(0 < limit <= np.max(final.n_iter_))


def _rows(dataset: Dataset, recipe: Supplied) -> Batch:
    """A tuned threshold depends on the rows, so it gets all that the final fit will."""
    table = dataset.table
    rows = np.arange(len(table))
    if not any(isinstance(layer, THRESHOLDS) for _, layer in layers(recipe.estimator)):
        rows = sample_of_rows(table, rows, MOST_ROWS, recipe.seed, dataset.features)
    return Batch(table, dataset.features, rows)


def _check_ignores_index(model: SuppliedModel, rows: Batch) -> None:
    """Rows reach the model numbered from 0, so one that looks something up by its index would get the wrong thing."""
    if model.feed.container.kind != "pandas" or model.feed.form == "encoded":
        return
    frame = model.feed.frame(Batch(rows.table, rows.names, rows.rows[:INDEX_ROWS]))
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(model.estimator, name))
    predict = getattr(model.estimator, method)
    usual = predict(frame.copy())
    try:
        renumbered = predict(frame.set_axis(frame.index[::-1]))
    except Exception:  # It needs rows that are numbered in order, and gets them.
        return
    if not np.array_equal(usual, renumbered) and np.array_equal(usual, predict(frame.copy())):
        raise InputError(
            "The model's predictions depend on the index of X, which an audit does not keep. "
            "Move what it needs into a column, with X.reset_index()."
        )


def rehearse(dataset: Dataset, recipe: Recipe | None, fitted: Prefitted | None) -> Rehearsal:
    """Python's warnings are shared between threads, so those of the engine's fits cannot be told apart."""
    if not isinstance(recipe, Supplied):
        return Rehearsal()
    rows = _rows(dataset, recipe)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # These are for programmers, and are silent by default.
        for kind in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning, ImportWarning):
            warnings.simplefilter("ignore", kind)
        model = recipe.fit(rows)
        answers = model.predict(rows)
    with warnings.catch_warnings(action="ignore"):
        _check_ignores_index(model, rows)
    kinds = {entry.category.__name__ for entry in caught}
    if fitted is not None and _ran_out(fitted.model.estimator):
        kinds.add("ConvergenceWarning")
    threshold = own_threshold(model, answers) if fitted is None else fitted.threshold
    return Rehearsal(fitted, threshold, tuple(sorted(kinds)))
