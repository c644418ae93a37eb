"""Faults to plant in a clean table, each at a strength from 0 (faint) to 1 (gross)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from auditkit.stats.arrays import Array
from benchmarks.verdicts.worlds import Draw, World


@dataclass(frozen=True)
class Planted:
    frame: pd.DataFrame
    codes: tuple[str, ...]
    """Any of these finding codes names the fault."""
    columns: tuple[str, ...] = ()
    """The columns that the findings must name between them."""
    reveals: Array | None = None
    """For a fault in columns, the numbers that carry it."""
    units: Array | None = None
    """For a fault between rows, the rows that an honest split keeps together."""
    settings: dict[str, Any] = field(default_factory=dict)
    test_from: int | None = None
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None


Fault = Callable[[World, Draw, float, np.random.Generator], Planted]
COLUMN = ("leakage.feature", "leakage.preprocessing")
ROWS = ("leakage.duplicates", "leakage.groups")


def _noisy(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Array:
    y = draw.frame.y.to_numpy(float)
    separation = 1.2 + 3 * power
    noisy: Array = y + rng.standard_normal(len(y)) * (1.3 if world.task == "regression" else 1) / separation
    return noisy


def _high(world: World, draw: Draw) -> Array:
    high: Array = draw.frame.y.to_numpy() > (0 if world.task == "binary" else draw.frame.y.median())
    return high


def _added(draw: Draw, reveals: Array, **columns: Any) -> Planted:
    return Planted(draw.frame.assign(**columns), COLUMN, tuple(columns), reveals)


def noisy_copy(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    copy = _noisy(world, draw, power, rng)
    return _added(draw, copy, leak=copy * 30 + 100)


def gaps(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    high = _high(world, draw)
    absent = rng.random(len(high)) < np.where(high, 0.55 + 0.45 * power, 0.1 * (1 - power))
    return _added(draw, absent + 0.0, leak=np.where(absent, np.nan, rng.gamma(2, 10, len(high))))


def category(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    copy = _noisy(world, draw, power, rng)
    level = np.digitize(copy, np.linspace(*np.quantile(copy, [0.02, 0.99]), 9))
    return _added(draw, level + 0.0, leak=np.array([f"code {k}" for k in rng.permutation(10)])[level])


def twins(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    copy = _noisy(world, draw, power, rng)
    blur = rng.uniform(0.05, 0.4) * copy.std()
    return _added(draw, copy, leak=copy, twin=np.exp(-(copy + blur * rng.standard_normal(len(copy))) / copy.std()))


def _pair(make: Callable[[Array, Array], Array]) -> Fault:
    def fault(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
        copy = _noisy(world, draw, power, rng)
        mask = 60 + np.exp(rng.normal(5, 0.8, len(copy)))
        return _added(draw, copy, first=mask, second=make(mask, copy / copy.std()))

    return fault


def flags(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    y = draw.frame.y.to_numpy()
    top = y >= (np.quantile(y, 0.8) if world.task == "regression" else y.max())
    marked = top & (rng.random(len(y)) < 0.5 + 0.5 * power)
    which = rng.integers(4, size=len(y))
    return _added(draw, marked + 0.0, **{f"flag{k}": (marked & (which == k)).astype(int) for k in range(4)})


def mean_encoded(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    y = draw.frame.y
    level = rng.integers(int(len(y) / (8 * 0.12**power)), size=len(y))
    encoded = y.groupby(level).transform("mean").to_numpy()
    return _added(draw, encoded, leak=encoded)


def two_leaks(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    """An exact copy, which leaves no error for the second leak to cut. The strength is the second's."""
    copy = _noisy(world, draw, power, rng)
    return _added(draw, copy, leak=copy, exact=draw.frame.y * 7.5)


def identifier(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    rank = np.argsort(np.argsort(_noisy(world, draw, power, rng)))
    ids = rank + 1000 if rng.random() < 0.5 else [f"C-{number}" for number in rank]
    return Planted(draw.frame.assign(record=ids), ("leakage.identifier",), ("record",), rank + 0.0)


def derived(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    size = int(8 * 0.2**power) + 1

    def derive(frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"recent": frame.y.rolling(size, min_periods=1).mean()})

    return Planted(draw.frame, ("leakage.preprocessing",), ("recent",), derive(draw.frame).to_numpy(), derive=derive)


def _repeated(draw: Draw, power: float, rng: np.random.Generator) -> tuple[pd.DataFrame, Array]:
    rows = len(draw.frame)
    distinct = int(rows / (1.3 + 5 * power))
    # Every class must stay large enough to audit.
    rare = np.concatenate([np.flatnonzero(draw.frame.y == k)[:15] for k in draw.frame.y.unique()[:4]])
    source = rng.permutation(np.concatenate([rng.integers(distinct, size=rows), rare]))
    return draw.frame.iloc[source].reset_index(drop=True), source


def copies(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    frame, source = _repeated(draw, power, rng)
    return Planted(frame, ROWS, units=source)


def near_copies(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    frame, source = _repeated(draw, power, rng)
    blur = np.exp(rng.uniform(np.log(0.002), np.log(0.15)))
    for name in frame.drop(columns="y").select_dtypes("number"):
        frame[name] += blur * frame[name].std() * rng.standard_normal(len(frame))
    return Planted(frame, ROWS, units=source)


def test_copies(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    rows, cut = len(draw.frame), len(draw.frame) * 3 // 4
    source = np.arange(rows)
    copied = cut + np.flatnonzero(rng.random(rows - cut) < 0.2 + 0.75 * power)
    source[copied] = rng.integers(cut, size=len(copied))
    return Planted(draw.frame.iloc[source].reset_index(drop=True), ROWS, units=source, test_from=cut)


def _entities(marks: str) -> Fault:
    def fault(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
        """Each entity has one outcome, and traits that never change. Its other columns vary from row to row."""
        rows, y = len(draw.frame), draw.frame.y.to_numpy()
        order = np.argsort(y + rng.standard_normal(rows) * 0.3 * y.std() * (1 - power) ** 2, kind="stable")
        entity = rng.permutation(rows)[np.argsort(order) // int(3 + 9 * power)]
        traits = {f"trait{k}": rng.normal(50, 10, rows).round(3 if marks == "fine" else 0)[entity] for k in range(4)}
        if marks == "key":
            traits = {name: values + rng.normal(0, 0.3, rows) for name, values in traits.items()}
            traits["visit"] = np.array([f"P{who}_{row}" for row, who in enumerate(entity)])
        return Planted(draw.frame.assign(**traits), ROWS, units=entity)

    return fault


def drift(world: World, draw: Draw, power: float, rng: np.random.Generator) -> Planted:
    """The outcome moves in spells, and a slowly changing column tells which spell a row is in."""
    rows = len(draw.frame)
    spell = np.arange(rows) * 40 // rows
    level = rng.standard_normal(40)[spell] * (1 + 5 * power)
    latent = (draw.latent + level) * draw.latent.std() / (draw.latent + level).std()
    frame = draw.frame.assign(y=world.outcome(latent), rate=rng.normal(3, 1, 40)[spell] + rng.normal(0, 1e-3, rows))
    return Planted(frame, ("leakage.time",), units=spell, settings={"split": {"row_order": True}})


FAULTS: dict[str, Fault] = {
    "noisy copy": noisy_copy,
    "revealing gaps": gaps,
    "revealing category": category,
    "twins": twins,
    "difference": _pair(lambda mask, copy: mask + copy),
    "sum": _pair(lambda mask, copy: 2000 - mask + copy),
    "ratio": _pair(lambda mask, copy: mask * (1 + 0.02 * copy)),
    "rare flags": flags,
    "mean-encoded column": mean_encoded,
    "leak behind a leak": two_leaks,
    "identifier": identifier,
    "derived from the target": derived,
    "copied rows": copies,
    "nearly copied rows": near_copies,
    "test rows copied": test_copies,
    "entities, by a key": _entities("key"),
    "entities, by exact traits": _entities("fine"),
    "entities, by coarse traits": _entities("coarse"),
    "drift in time": drift,
}
