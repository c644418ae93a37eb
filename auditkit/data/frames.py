"""Turn the arguments of `audit()` into the tables that a study names."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from auditkit.data.inputs import Inputs, Source
from auditkit.errors import InputError, require_columns
from auditkit.io.cells import Change
from auditkit.io.packing import check_shape
from auditkit.study.blocks import ReadOptions

UNKNOWN = {
    "group": "no groups were given",
    "weight": "no weights were given, so its scores are unweighted",
    "time": "no times were given, so its rows are taken as the latest",
}


def _frame(X: Any, what: str) -> pd.DataFrame:
    shape = getattr(X, "shape", None) or np.shape(X)
    if len(shape) != 2:
        raise InputError(f"{what} must be a DataFrame or an array with two dimensions, got the shape {shape}.")
    check_shape(*shape)
    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True)
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    return pd.DataFrame(X.toarray() if sparse.issparse(X) else np.asarray(X)).add_prefix("x")


def _vector(values: Any, rows: int, what: str) -> pd.Series:
    shape = np.shape(values)
    if shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must have one value for each of the {rows:,} rows, got the shape {shape}.")
    if isinstance(values, pd.DataFrame):
        values = values.iloc[:, 0]
    return pd.Series(np.ravel(values) if isinstance(values, np.ndarray) else values).reset_index(drop=True)


def inputs_from_python(
    estimator: Any, X: Any, y: Any, test: Any, extras: dict[str, Any]
) -> tuple[Inputs, dict[str, str]]:
    """Also returns the study's keys for the target and the `extras`, with the column that each now names."""
    frame = _frame(X, "X")
    width = frame.shape[1]
    named = {}
    added = {}
    taken = {str(name).strip() for name in frame.columns}
    for key, values in {"target": y, **extras}.items():
        if isinstance(values, str):
            require_columns([values], map(str, frame.columns), key)
            named[key] = values.strip()
        elif values is not None or key == "target":
            vector = _vector(values, len(frame), "y" if key == "target" else f"The {key}")
            name = vector.name.strip() if isinstance(vector.name, str) and vector.name.strip() else key
            if name in taken and key != "target" and name in frame and vector.equals(frame[name]):
                named[key] = name
                continue
            while name in taken:
                name += f" ({key})"
            taken.add(name)
            named[key] = name
            added[name] = vector
    data = Source.of(pd.concat([frame, pd.DataFrame(added)], axis=1) if added else frame, ReadOptions())

    later = None
    if test is not None:
        test_X, test_y = test if isinstance(test, tuple | list) and len(test) == 2 else (test, None)
        test_frame = _frame(test_X, "The test X")
        unknown = []
        if not isinstance(test_X, pd.DataFrame) and test_frame.shape[1] == width and not hasattr(test_X, "to_pandas"):
            test_frame.columns = frame.columns
        if test_y is not None:
            test_frame = test_frame.assign(**{named["target"]: _vector(test_y, len(test_frame), "The test y")})
        elif named["target"] not in test_frame:
            raise InputError("test must be a pair (X, y), or a DataFrame that holds the target.")
        # Values given as arrays cover the training rows only.
        fillers: dict[str, Callable[[pd.Series], Any]] = {
            "group": lambda _: None,
            "weight": lambda _: 1.0,
            "time": lambda values: values.dropna().max(),
        }
        for key, fill in fillers.items():
            if named.get(key) in added and named[key] not in test_frame:
                test_frame = test_frame.assign(**{named[key]: fill(added[named[key]])})
                unknown.append(Change(named[key], UNKNOWN[key]))
        later = Source.of(test_frame, ReadOptions())
        later = replace(later, changes=(*later.changes, *unknown))

    # A column passed by name is the model's too only if the model is known to take it.
    known = {str(name) for name in getattr(estimator, "feature_names_in_", ())} - {named["target"]}
    by_name = {values for values in (y, *extras.values()) if isinstance(values, str)} - known
    offered = tuple(
        name for name, given in zip(data.frame.columns[:width], frame.columns, strict=True) if str(given) not in by_name
    )
    arrays = not isinstance(X, pd.DataFrame) and not hasattr(X, "to_pandas")
    return Inputs(data, later, estimator, None if estimator is None else offered, arrays), named
