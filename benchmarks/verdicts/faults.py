"""Faults to plant in a clean table, each at a power from 0 (faint) to 1 (gross)."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from auditkit.stats.arrays import Array
from benchmarks.verdicts.real import Host

FEATURE = "leakage.feature"
PREPROCESSING = "leakage.preprocessing"
DUPLICATES = "leakage.duplicates"
GROUPS = "leakage.groups"
TIME = "leakage.time"
SPELLS = 60


@dataclass(frozen=True)
class Planted:
    frame: pd.DataFrame
    code: str = FEATURE
    columns: tuple[str, ...] = ()
    """The columns that findings with that code must name between them."""
    reveals: Array | None = None
    """For a fault in columns, the numbers that carry it."""
    also: str | None = None
    """Another code that is as right."""
    only_class: int | None = None
    """The class on which its strength is measured, if it concerns one."""
    units: Array | None = None
    """For a fault between rows, the rows that an honest split keeps together."""
    settings: dict[str, Any] = field(default_factory=dict)
    test_from: int | None = None
    hidden: tuple[str, ...] = ()
    """Columns that no model takes."""
    reader: Any = None
    """The transformer, with its columns, through which a user's model reads a fault that no built-in model can."""
    refusal: str | None = None
    """A word of the error with which the audit may refuse, in place of a finding."""


Fault = Callable[[Host, float, Generator], Planted]


def _noisy(host: Host, power: float, rng: Generator) -> Array:
    y = host.frame.y.to_numpy(float)
    unit = y.std() if host.task == "regression" else 1
    noisy: Array = y / unit + rng.standard_normal(len(y)) / (1.2 + 3 * power)
    return noisy


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values, kind="stable"))


def _marked(host: Host, power: float, rng: Generator) -> Array:
    """Most of the rows with a high target, and few of the others."""
    y = host.frame.y.to_numpy()
    high = y > (0 if host.task == "binary" else np.median(y))
    marked: Array = rng.random(len(y)) < np.where(high, 0.55 + 0.45 * power, 0.1 * (1 - power))
    return marked


def _added(host: Host, reveals: Array, **columns: Any) -> Planted:
    return Planted(host.frame.assign(**columns), FEATURE, tuple(columns), reveals.astype(float))


def noisy_copy(host: Host, power: float, rng: Generator) -> Planted:
    copy = _noisy(host, power, rng)
    return _added(host, copy, leak=copy * 30 + 100)


def cut_from(host: Host, power: float, rng: Generator) -> Planted:
    y = host.frame.y.to_numpy(float)
    source = np.log1p(y - y.min()) if host.task == "regression" else y + rng.random(len(y))
    return _added(host, source, leak=source)


def gaps(host: Host, power: float, rng: Generator) -> Planted:
    absent = _marked(host, power, rng)
    return _added(host, absent, leak=np.where(absent, np.nan, rng.gamma(2, 10, len(absent))))


def category(host: Host, power: float, rng: Generator) -> Planted:
    copy = _noisy(host, power, rng)
    level = np.digitize(copy, np.linspace(*np.quantile(copy, [0.02, 0.99]), 9))
    return _added(host, level, leak=np.array([f"code {k}" for k in rng.permutation(10)])[level])


def twins(host: Host, power: float, rng: Generator) -> Planted:
    copy = _noisy(host, power, rng)
    blurred = copy / copy.std() + rng.uniform(0.05, 0.4) * rng.standard_normal(len(copy))
    return _added(host, copy, leak=copy, twin=np.exp(-blurred))


def dozen(host: Host, power: float, rng: Generator) -> Planted:
    """Twelve columns that cover for each other, and are too unlike to be one family."""
    copy = _noisy(host, power, rng)
    blurred = copy[:, None] + 0.5 * copy.std() * rng.standard_normal((len(copy), 12))
    return _added(host, blurred.mean(axis=1), **{f"late{k}": column for k, column in enumerate(blurred.T)})


def _pair(make: Callable[[Array, Array], Array]) -> Fault:
    def fault(host: Host, power: float, rng: Generator) -> Planted:
        copy = _noisy(host, power, rng)
        mask = 60 + np.exp(rng.normal(5, 0.8, len(copy)))
        return _added(host, copy, first=mask, second=make(mask, copy / copy.std()))

    return fault


def flags(host: Host, power: float, rng: Generator) -> Planted:
    y = host.frame.y.to_numpy()
    top = y >= (np.quantile(y, 0.8) if host.task == "regression" else y.max())
    marked = top & (rng.random(len(y)) < 0.5 + 0.5 * power)
    which = rng.integers(4, size=len(y))
    return _added(host, marked, **{f"flag{k}": (marked & (which == k)).astype(int) for k in range(4)})


def one_class(host: Host, power: float, rng: Generator) -> Planted:
    """An amount that is 0 in the largest class, and seldom elsewhere."""
    y = host.frame.y.to_numpy(int)
    largest = int(np.bincount(y).argmax())
    settled = (y == largest) | (rng.random(len(y)) < 0.2 * (1 - power))
    return replace(_added(host, settled, leak=np.where(settled, 0, rng.gamma(4, 300, len(y)))), only_class=largest)


def _levels(host: Host, power: float, rng: Generator) -> tuple[Array, Array]:
    """A category of noise with few rows a level, and the mean of the target in each row's level."""
    y = host.frame.y
    level = rng.integers(int(len(y) / (8 * 0.12**power)), size=len(y))
    return level, y.groupby(level).transform("mean").to_numpy()


def mean_encoded(host: Host, power: float, rng: Generator) -> Planted:
    """With one or two rows a level it is a copy of the target, so either code is right."""
    _, means = _levels(host, power, rng)
    return replace(_added(host, means, leak=means), also=PREPROCESSING)


def frozen_encoder(host: Host, power: float, rng: Generator) -> Planted:
    from sklearn.frozen import FrozenEstimator

    level, means = _levels(host, power, rng)
    planted = _added(host, means, leak=[f"shop{k}" for k in level])
    encoder = TargetEncoder(target_type="continuous").fit(planted.frame[["leak"]], host.frame.y)
    return replace(planted, reader=(FrozenEstimator(encoder), ["leak"]), refusal="rozen")


def two_leaks(host: Host, power: float, rng: Generator) -> Planted:
    """An exact copy, which leaves no error for the second leak to cut. The strength is the second's."""
    copy = _noisy(host, power, rng)
    return _added(host, copy, leak=copy, exact=host.frame.y * 7.5)


def word(host: Host, power: float, rng: Generator) -> Planted:
    marked = _marked(host, power, rng)
    notes = [" ".join(f"w{k}" for k in rng.integers(40, size=5)) for _ in marked]
    notes = [f"{note} refunded" if mark else note for note, mark in zip(notes, marked, strict=True)]
    return replace(_added(host, marked, leak=notes), reader=(TfidfVectorizer(), "leak"))


def date(host: Host, power: float, rng: Generator) -> Planted:
    marked = _marked(host, power, rng)
    days = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=len(marked)), "D"))
    return replace(_added(host, marked, leak=days.where(marked)), reader=(FunctionTransformer(pd.notna), ["leak"]))


def many_codes(host: Host, power: float, rng: Generator) -> Planted:
    """A category with more levels than the built-in models keep."""
    copy = _noisy(host, power, rng)
    level = _ranks(copy) // 6
    planted = _added(host, level, leak=[f"c{k}" for k in rng.permutation(level.max() + 1)[level]])
    return replace(planted, reader=(TargetEncoder(target_type="continuous"), ["leak"]))


def identifier(host: Host, power: float, rng: Generator) -> Planted:
    rank = _ranks(_noisy(host, power, rng))
    ids = rank + 1000 if rng.random() < 0.5 else [f"C-{number}" for number in rank]
    return replace(_added(host, rank, record=ids), code="leakage.identifier", hidden=("record",))


def derived(host: Host, power: float, rng: Generator) -> Planted:
    size = int(8 * 0.2**power) + 1

    def derive(frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"recent": frame.y.rolling(size, min_periods=1).mean()})

    return Planted(host.frame, PREPROCESSING, ("recent",), derive(host.frame).to_numpy(), settings={"derive": derive})


def copies(host: Host, power: float, rng: Generator) -> Planted:
    y = host.frame.y
    # Every class must stay large enough to audit.
    rare = np.concatenate([np.flatnonzero(y == k)[:15] for k in y.unique()[:4]])
    source = rng.permutation(np.concatenate([rng.integers(int(len(y) / (1.3 + 5 * power)), size=len(y)), rare]))
    return Planted(host.frame.iloc[source].reset_index(drop=True), DUPLICATES, units=source)


def near_copies(host: Host, power: float, rng: Generator) -> Planted:
    planted = copies(host, power, rng)
    frame = planted.frame
    blur = np.exp(rng.uniform(np.log(0.002), np.log(0.15)))
    for name in frame.drop(columns="y").select_dtypes("number"):
        frame[name] = frame[name] + blur * frame[name].std() * rng.standard_normal(len(frame))
    return planted


def test_copies(host: Host, power: float, rng: Generator) -> Planted:
    rows = len(host.frame)
    cut = rows * 3 // 4
    source = np.arange(rows)
    copied = cut + np.flatnonzero(rng.random(rows - cut) < 0.2 + 0.6 * power)
    source[copied] = rng.integers(cut, size=len(copied))
    return Planted(host.frame.iloc[source].reset_index(drop=True), DUPLICATES, units=source, test_from=cut)


def _alike_in_outcome(host: Host, size: int, power: float, rng: Generator) -> Array:
    """Sets of `size` rows, numbered at random, that mostly share their outcome."""
    y = host.frame.y.to_numpy(float)
    blurred = y + rng.standard_normal(len(y)) * y.std() * (0.3 * (1 - power) ** 2 + 1e-6)
    sets = _ranks(blurred) // size
    numbered: Array = rng.permutation(sets.max() + 1)[sets]
    return numbered


def _entities(marks: str) -> Fault:
    def fault(host: Host, power: float, rng: Generator) -> Planted:
        """Each entity has one outcome, and traits that never change. Its other columns vary from row to row."""
        rows = len(host.frame)
        entity = _alike_in_outcome(host, rows // 40 if marks == "few" else int(3 + 9 * power), power, rng)
        digits = 3 if marks == "fine" else 0
        traits: dict[str, Any] = {f"trait{k}": rng.normal(50, 10, rows).round(digits)[entity] for k in range(4)}
        if marks == "key":
            traits = {name: values + rng.normal(0, 0.3, rows) for name, values in traits.items()}
            traits["visit"] = [f"P{who}_{row}" for row, who in enumerate(entity)]
        if marks == "few":
            traits["who"] = entity + 1
        return Planted(host.frame.assign(**traits), GROUPS, units=entity, hidden=("visit",))

    return fault


def _drift(known: str) -> Fault:
    def fault(host: Host, power: float, rng: Generator) -> Planted:
        """The outcome comes in spells, and a slowly changing column tells which spell a row is in."""
        rows = len(host.frame)
        spell = _alike_in_outcome(host, max(rows // SPELLS, 10), power, rng)
        order = np.argsort(spell, kind="stable")
        spell = spell[order]
        rate = rng.normal(3, 1, spell.max() + 1)[spell] + rng.normal(0, 1e-4, rows)
        frame = host.frame.iloc[order].reset_index(drop=True).assign(rate=rate)
        if known == "order":
            return Planted(frame, TIME, units=spell)
        frame["day"] = pd.date_range("2015", periods=rows)
        splitter = KFold(5, shuffle=True, random_state=0)
        settings = {"date": {}, "declared": {"time": "day"}, "splitter": {"time": "day", "cv": splitter}}[known]
        return Planted(frame, TIME, ("day",), units=spell, settings=settings, hidden=("day",))

    return fault


FAULTS: dict[str, Fault] = {
    "noisy copy": noisy_copy,
    "target cut from a column": cut_from,
    "revealing gaps": gaps,
    "revealing category": category,
    "twins": twins,
    "a dozen leaks": dozen,
    "difference": _pair(lambda mask, copy: mask + copy),
    "sum": _pair(lambda mask, copy: 2000 - mask + copy),
    "ratio": _pair(lambda mask, copy: mask * (1 + 0.02 * copy)),
    "rare flags": flags,
    "one class given away": one_class,
    "mean-encoded column": mean_encoded,
    "leak behind a leak": two_leaks,
    "a word in a text": word,
    "a date that is filled in": date,
    "a code with many levels": many_codes,
    "frozen encoder": frozen_encoder,
    "identifier": identifier,
    "derived from the target": derived,
    "copied rows": copies,
    "nearly copied rows": near_copies,
    "test rows copied": test_copies,
    "entities, by a key": _entities("key"),
    "entities, by exact traits": _entities("fine"),
    "entities, by coarse traits": _entities("coarse"),
    "entities, few and large": _entities("few"),
    "drift, time declared": _drift("declared"),
    "drift, by a date": _drift("date"),
    "drift, by row order": _drift("order"),
    "splitter trains on the future": _drift("splitter"),
}
