"""The kind of object in which the user's model takes its rows, and the way to and from a DataFrame."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

Kind = Literal["file", "pandas", "polars", "numpy", "sparse", "column"]


@dataclass(frozen=True)
class Container:
    kind: Kind = "file"
    """`file` is a DataFrame whose types come from reading a file. `column` is one Series, such as of documents."""
    layout: str = ""
    """The class of a sparse matrix."""
    dtype: str = ""
    """The type of a sparse matrix's cells."""
    schema: bytes = b""
    """A polars frame with no rows, in Arrow's format."""

    @property
    def has_names(self) -> bool:
        return self.kind in ("file", "pandas", "polars")

    def pack(self, frame: pd.DataFrame) -> Any:
        """The rows as their owner would pass them."""
        if self.kind == "numpy":
            return np.ascontiguousarray(frame.to_numpy())
        if self.kind == "column":
            return frame.iloc[:, 0]
        if self.kind == "sparse":
            return getattr(sparse, self.layout)(_sparse(frame.to_numpy(float), self.dtype))
        if self.kind == "polars":
            return _polars(frame, self.schema)
        return frame


def _dense(matrix: Any) -> pd.DataFrame:
    """XGBoost reads an absent cell as missing and a stored 0 as 0, so a stored 0 is kept as -0."""
    stored = sparse.coo_matrix(matrix, dtype=float, copy=True)
    stored.sum_duplicates()
    cells = np.zeros(stored.shape)
    cells[stored.row, stored.col] = np.where(stored.data == 0, -0.0, stored.data)
    return pd.DataFrame(cells)


def _sparse(cells: Any, dtype: str) -> sparse.csr_matrix:
    stored = (cells != 0) | np.signbit(cells)
    rows, columns = np.nonzero(stored)
    return sparse.csr_matrix((cells[stored].astype(dtype), (rows, columns)), shape=cells.shape)


def _polars(frame: pd.DataFrame, schema: bytes) -> Any:
    import polars  # The user's library, and no dependency of ours.

    types = polars.read_ipc(schema).schema
    return polars.from_pandas(frame).cast({name: types[name] for name in frame.columns if name in types})


def unpack(X: Any) -> tuple[pd.DataFrame, Container]:
    """The rows as a DataFrame, and how to make the same kind of object again."""
    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True), Container("pandas")
    if sparse.issparse(X):
        return _dense(X).add_prefix("x"), Container("sparse", type(X).__name__, X.dtype.name)
    if len(np.shape(X)) == 1:
        column = pd.Series(X.to_pandas() if hasattr(X, "to_pandas") else X).reset_index(drop=True)
        return column.to_frame(column.name or "x0"), Container("column")
    if hasattr(X, "write_ipc"):
        return X.to_pandas(), Container("polars", schema=X.clear().write_ipc(None).getvalue())
    if hasattr(X, "to_pandas"):
        return X.to_pandas(), Container("pandas")
    return pd.DataFrame(np.asarray(X)).add_prefix("x"), Container("numpy")
