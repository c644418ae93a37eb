"""Run a study's function for derived features, and find out what each of them depends on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditkit.errors import InputError

PROBED_ROWS = 3000


@dataclass(frozen=True)
class Lineage:
    sources: tuple[str, ...]
    reads_target: bool
    """A row's value changes with its own target or with that of a later row."""
    reads_later_rows: bool
    """Without a time order, every other row counts as later."""
    tested: bool = True
    """False where the function failed on the altered rows that would have shown either."""


def derive(function: Callable[[pd.DataFrame], pd.DataFrame], frame: pd.DataFrame) -> pd.DataFrame:
    """The columns that the function adds."""
    try:
        made = function(frame.copy())
    except Exception as error:
        raise InputError(f"The study's derive function failed: {type(error).__name__}: {error}") from error
    if not isinstance(made, pd.DataFrame) or len(made) != len(frame) or not made.index.isin(frame.index).all():
        raise InputError("The study's derive function must return a DataFrame with the rows and index it was given.")
    made = made.loc[frame.index].rename(columns=str)
    for name in made.columns.intersection(frame.columns):
        if not made[name].equals(frame[name]):
            raise InputError(f"The study's derive function changes the column {name!r}. Give the result a new name.")
    return made.drop(columns=frame.columns, errors="ignore")


def changed_columns(before: pd.DataFrame, after: pd.DataFrame) -> set[str]:
    def same(old: pd.Series, new: pd.Series) -> bool:
        if pd.api.types.is_numeric_dtype(old) and pd.api.types.is_numeric_dtype(new):
            first, second = (side.to_numpy(float, na_value=np.nan) for side in (old, new))
            return bool(np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True))
        return bool(old.astype(str).equals(new.astype(str)))

    return {name for name in before.columns if name in after and not same(before[name], after[name])}


def trace(
    function: Callable[[pd.DataFrame], pd.DataFrame],
    frame: pd.DataFrame,
    target: str,
    order: pd.Series | None,
) -> dict[str, Lineage]:
    """Change the input and see which outputs move. With a time `order`, looking back is allowed."""
    rng = np.random.default_rng(0)
    if order is None:
        frame = frame.iloc[np.sort(rng.permutation(len(frame))[:PROBED_ROWS])].reset_index(drop=True)
        earlier = rng.random(len(frame)) < 0.5
    else:
        rows = np.sort(np.argsort(order.to_numpy(), kind="stable")[:PROBED_ROWS])
        frame = frame.iloc[rows].reset_index(drop=True)
        order = order.iloc[rows]
        earlier = (order <= order.quantile(0.5, interpolation="lower")).to_numpy()
    base = derive(function, frame)
    if varying := changed_columns(base, derive(function, frame)):
        raise InputError(f"The derived column {min(varying)!r} differs from call to call. Seed its random numbers.")

    def moved(altered: pd.DataFrame, rows: np.ndarray) -> set[str] | None:
        """None where the function refuses the altered rows, which shows nothing about its outputs."""
        try:
            return changed_columns(base[rows], derive(function, altered).loc[base.index[rows]])
        except InputError:
            return None

    def scrambled(name: str, rows: np.ndarray) -> pd.DataFrame:
        source = np.arange(len(frame))
        source[rows] = rng.permutation(len(frame))[: rows.sum()]
        return frame.assign(**{name: frame[name].iloc[source].set_axis(frame.index)})

    everything = np.ones(len(frame), dtype=bool)
    feeds = {name: moved(scrambled(name, everything), everything) for name in frame.columns}
    peeks = [feeds.pop(target)]
    if order is not None and peeks != [set()]:
        # Only a target from strictly before a row's own time is fair: test at several moments.
        moments = order.quantile(np.linspace(0.1, 0.9, 12), interpolation="lower")
        peeks = [moved(scrambled(target, (order >= at).to_numpy()), (order <= at).to_numpy()) for at in moments]
    spanning = moved(frame[earlier], earlier)
    return {
        name: Lineage(
            # A column whose scrambling breaks the function may feed any of its outputs.
            sources=tuple(source for source, fed in feeds.items() if fed is None or name in fed),
            reads_target=any(name in peeked for peeked in peeks if peeked),
            reads_later_rows=name in (spanning or ()),
            tested=spanning is not None and None not in peeks,
        )
        for name in base.columns
    }
