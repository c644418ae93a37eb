"""Turn the arguments of `audit()` into the tables that a study names."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.container import Container, unpack
from auditkit.data.inputs import Inputs
from auditkit.data.source import Source
from auditkit.errors import InputError, require_columns
from auditkit.io.packing import check_shape
from auditkit.io.raw import Hints
from auditkit.io.schema import Change
from auditkit.study.blocks import ReadOptions

UNKNOWN = {
    "group": "no groups were given",
    "weight": "no weights were given, so its scores are unweighted",
    "time": "no times were given, so its rows are taken as the latest",
}
FILLERS: dict[str, Callable[[pd.Series], Any]] = {
    "group": lambda _: None,
    "weight": lambda _: 1.0,
    "time": lambda values: values.dropna().max(),
}
"""What the test rows get, where values were given as an array and so cover the training rows only."""


def _frame(X: Any, what: str) -> tuple[pd.DataFrame, Container]:
    shape = getattr(X, "shape", None) or np.shape(X)
    is_text = len(shape) == 1 and any(isinstance(cell, str) for cell in X)
    if len(shape) != 2 and not is_text:
        raise InputError(
            f"{what} must be a DataFrame, an array with two dimensions or a column of text; "
            f"got a {type(X).__name__} of the shape {shape}."
        )
    check_shape(shape[0], 1 if is_text else shape[1])
    return unpack(X)


def _aligned(values: pd.Series, index: pd.Index, what: str) -> pd.Series:
    """The values in the order of X's rows, where both have an index that says which row is which."""
    if values.index.equals(index):
        return values
    if index.is_unique and values.index.is_unique and index.isin(values.index).all():
        if values.index.equals(pd.RangeIndex(len(values))) or index.equals(pd.RangeIndex(len(index))):
            # One side was shuffled, or shuffled and then numbered afresh. Nothing tells which.
            raise InputError(
                f"{what} and its X have the same index in different orders, so their rows may not match. "
                "To pair them by index, pass values.loc[X.index]; to pair them by position, values.to_numpy()."
            )
        return values.loc[index]
    if index.sort_values().equals(values.index.sort_values()):
        raise InputError(
            f"{what} and its X have the same index in different orders, and it has repeats. "
            "Put them in one order; to pair them by position, pass values.to_numpy()."
        )
    return values


def _vector(values: Any, X: Any, rows: int, what: str) -> pd.Series:
    shape = np.shape(values)
    if shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must have one value for each of the {rows:,} rows, got the shape {shape}.")
    indexed = isinstance(values, pd.Series | pd.DataFrame) and isinstance(X, pd.Series | pd.DataFrame)
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.DataFrame):
        values = values.iloc[:, 0]
    if indexed:
        values = _aligned(values, X.index, what)
    return pd.Series(np.ravel(values) if isinstance(values, np.ndarray) else values).reset_index(drop=True)


def _columns_for(X: Any, frame: pd.DataFrame, arguments: dict[str, Any]) -> tuple[dict[str, str], dict[str, pd.Series]]:
    """The column that each argument names, and the columns to add for those that are arrays."""
    named = {}
    added = {}
    taken = {str(name).strip() for name in frame.columns}
    for key, values in arguments.items():
        if isinstance(values, str):
            require_columns([values], map(str, frame.columns), key)
            named[key] = values.strip()
        elif values is not None or key == "target":
            vector = _vector(values, X, len(frame), "y" if key == "target" else f"The {key}")
            name = vector.name.strip() if isinstance(vector.name, str) and vector.name.strip() else key
            if key != "target" and name in frame and vector.equals(frame[name]):
                named[key] = name
                continue
            while name in taken:
                name += f" ({key})"
            taken.add(name)
            named[key] = name
            added[name] = vector
    return named, added


def _test_source(
    test: Any, columns: pd.Index, named: dict[str, str], added: dict[str, pd.Series], hints: Hints
) -> Source:
    X, y = test if isinstance(test, tuple | list) and len(test) == 2 else (test, None)
    frame, container = _frame(X, "The test X")
    if not container.has_names and frame.shape[1] == len(columns):
        frame.columns = columns
    if y is not None:
        frame = frame.assign(**{named["target"]: _vector(y, X, len(frame), "The test y")})
    elif named["target"] not in frame:
        raise InputError("test must be a pair (X, y), or a DataFrame that holds the target.")
    unknown = []
    for key, fill in FILLERS.items():
        name = named.get(key)
        if name in added and name not in frame:
            frame = frame.assign(**{name: fill(added[name])})
            unknown.append(Change(name, UNKNOWN[key]))
    source = Source.of(frame, ReadOptions(), hints)
    return replace(source, changes=(*source.changes, *unknown))


def inputs_from_python(
    estimator: Any, X: Any, y: Any, test: Any, extras: dict[str, Any], categorical: tuple[str, ...] = ()
) -> tuple[Inputs, dict[str, str]]:
    """Also returns the study's keys for the target and the `extras`, with the column that each now names."""
    frame, container = _frame(X, "X")
    arguments = {"target": y, **extras}
    named, added = _columns_for(X, frame, arguments)
    whole = pd.concat([frame, pd.DataFrame(added)], axis=1) if added else frame
    data = Source.of(whole, ReadOptions(), Hints(categorical=categorical))
    later = None if test is None else _test_source(test, frame.columns, named, added, Hints(like=data.schema))
    by_name = {values for values in arguments.values() if isinstance(values, str)}
    own = zip(data.frame.columns[: frame.shape[1]], frame.columns, strict=True)
    offered = tuple(name for name, given in own if str(given) not in by_name)
    return Inputs(data, later, estimator, None if estimator is None else offered, container), named
