"""Find which of the table's columns each output of a pipeline's transformers comes from."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from auditkit.stats.arrays import Array


def _rolled(frame: pd.DataFrame, moved: Array) -> pd.DataFrame:
    rolled = frame.iloc[np.roll(np.arange(len(frame)), 1)].set_axis(frame.index)
    return pd.concat([(rolled if move else frame).iloc[:, k] for k, move in enumerate(moved)], axis=1)


def trace_sources(prepare: Callable[[pd.DataFrame], Any], frame: pd.DataFrame, sources: Array) -> Array | None:
    """The source of each output of `prepare`, or None if some output mixes several.

    Names out of a pipeline cannot be trusted to exist, so inputs are changed and the outputs watched: for each
    bit of a source's number, once the sources that have it and once those that do not.
    """

    def cells(changed: pd.DataFrame) -> Array:
        made = prepare(changed)
        return np.asarray(made.toarray() if sparse.issparse(made) else made)

    def differs(moved: Array) -> Array:
        after = cells(_rolled(frame, moved & (sources >= 0)))
        changed: Array = ((after != base) & ~(pd.isna(after) & pd.isna(base))).any(axis=0)
        return changed

    base = cells(frame)
    found = np.zeros(base.shape[1], dtype=int)
    touched = np.zeros(base.shape[1], dtype=bool)
    for bit in (1 << place for place in range(max(int(sources.max()).bit_length(), 1))):
        with_bit = differs(sources & bit > 0)
        without_bit = differs(sources & bit == 0)
        if (with_bit & without_bit).any():
            return None
        found = found + bit * with_bit
        touched = touched | with_bit | without_bit
    return np.where(touched, found, -1)
