"""Large tables from which a sample is audited, so that the remaining rows can judge the audit."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.verdicts.real import FOLDER
from benchmarks.verdicts.worlds import World

Sampler = Callable[[int], tuple[pd.DataFrame, pd.DataFrame]]
"""For a seed: a sample, and the rows that judge it. The target is `y`, and a group is `g`."""
JUDGING_ROWS = 20_000
FARTHEST = 5
HOLDOUT_START = 0.8


def _numeric(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    """Standardised numbers without gaps or copies, so that any estimator takes the table as it is."""
    frame = frame.drop_duplicates(ignore_index=True)
    numbers = pd.get_dummies(frame.drop(columns=target), drop_first=True).astype(float)
    standard = ((numbers - numbers.mean()) / numbers.std()).clip(-FARTHEST, FARTHEST).fillna(0)
    return standard.set_axis([f"x{k}" for k in range(standard.shape[1])], axis=1).assign(y=frame[target])


@cache
def bank() -> pd.DataFrame:
    frame = pd.read_csv(FOLDER / "bank_additional" / "bank-additional-full.csv", sep=";")
    frame["y"] = (frame.y == "yes").astype(int)
    return _numeric(frame.drop(columns=["duration", "job", "education"]), "y")


@cache
def taiwan() -> pd.DataFrame:
    frame = pd.read_excel(FOLDER / "taiwan_default" / "default of credit card clients.xlsx", header=1)
    return _numeric(frame.drop(columns="ID"), "default payment next month")


@cache
def shoppers() -> pd.DataFrame:
    frame = pd.read_csv(FOLDER / "online_shoppers" / "online_shoppers_intention.csv")
    return _numeric(frame.astype({"Revenue": int}), "Revenue")


@cache
def wine() -> pd.DataFrame:
    return _numeric(pd.read_csv(FOLDER / "wine_quality" / "winequality-white.csv", sep=";"), "quality")


@cache
def bike_by_day() -> pd.DataFrame:
    frame = pd.read_csv(FOLDER / "bike_sharing" / "hour.csv")
    numbers = _numeric(frame.drop(columns=["dteday", "casual", "registered"]), "cnt")
    # The first column counts the rows.
    return numbers.drop(columns="x0").assign(g=pd.factorize(frame.dteday)[0])


@cache
def bike() -> pd.DataFrame:
    return bike_by_day().drop(columns="g")


@cache
def wandering() -> pd.DataFrame:
    """A generated series whose columns and noise wander, but whose law stays."""
    return _numeric(World(7, columns=9, structure="time").draw(600_000, 0).frame, "y")


def _rest(frame: pd.DataFrame, sample: pd.DataFrame, seed: int) -> pd.DataFrame:
    rest = frame.drop(sample.index)
    return rest.sample(min(len(rest), JUDGING_ROWS), random_state=seed)


def rows(table: Callable[[], pd.DataFrame], count: int) -> Sampler:
    def draw(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        sample = table().sample(count, random_state=seed)
        return sample, _rest(table(), sample, seed)

    return draw


def groups(table: Callable[[], pd.DataFrame], count: int) -> Sampler:
    def draw(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        frame = table()
        chosen = np.random.default_rng(seed).choice(frame.g.unique(), count, replace=False)
        sample = frame[frame.g.isin(chosen)]
        return sample, _rest(frame, sample, seed)

    return draw


def rows_in_time(table: Callable[[], pd.DataFrame], count: int) -> Sampler:
    """Random rows in their order, judged by the other rows of the period that is held out."""

    def draw(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        sample = table().sample(count, random_state=seed).sort_index()
        held_out = sample[round(HOLDOUT_START * count) :]
        return sample, _rest(table().loc[held_out.index[0] :], held_out, seed)

    return draw


def stretch(table: Callable[[], pd.DataFrame], count: int) -> Sampler:
    """Consecutive rows, judged by the rest of the series."""

    def draw(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        start = seed * count % (len(table()) - count)
        sample = table()[start : start + count]
        return sample, _rest(table(), sample, seed)

    return draw


def shuffled(sampler: Sampler) -> Sampler:
    def draw(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        sample, rest = sampler(seed)
        return sample.assign(y=np.random.default_rng(seed).permutation(sample.y)), rest

    return draw
