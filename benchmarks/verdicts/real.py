"""Real tables: those beside this repository, and those bundled with scikit-learn and statsmodels."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions

FOLDER = Path(__file__).parents[3] / "shared" / "data"
MOST_ROWS = 1500
MOST_COLUMNS = 30
SCIKIT_LEARN = {"diabetes": "regression", "digits": "multiclass", "iris": "multiclass", "wine": "multiclass"}
STATSMODELS = {
    "anes96": ("binary", "vote", ()),
    "fair": ("regression", "affairs", ()),
    "modechoice": ("binary", "choice", ("individual",)),
    "randhie": ("regression", "mdvis", ()),
    "star98": ("regression", "NABOVE", ("NBELOW",)),
}
"""The task, the target and the columns to leave out."""
IN_TIME_ORDER = ("ai4i2020", "bank_additional", "bike_sharing", "online_shoppers", "secom")
CLOCKS = ("UDI", "Product ID", "instant", "dteday", "Time")
"""The columns by which those tables keep their order."""
REPEATING = ("heart_1025", "parkinsons")
"""Tables with a documented leak between rows, which no sample is free of."""


@dataclass(frozen=True)
class Host:
    """A table to plant a fault in. The target is `y`, with classes as numbers."""

    frame: pd.DataFrame
    task: str


def catalog() -> list[dict[str, Any]]:
    return list(json.loads((FOLDER / "catalog.json").read_text()))


def documented(name: str) -> tuple[dict[str, Any], pd.DataFrame]:
    """A table's entry in the catalogue, and the whole table with its target as `y`."""
    entry = next(entry for entry in catalog() if entry["name"] == name)
    return entry, read_table(FOLDER / entry["file"], ReadOptions()).frame.rename(columns={str(entry["target"]): "y"})


def names(set_aside: bool) -> list[str]:
    """Every third table, in the order of the alphabet, is set aside while the check is worked on."""
    every = sorted([*(entry["name"] for entry in catalog()), *SCIKIT_LEARN, *STATSMODELS])
    return [name for place, name in enumerate(every) if (place % 3 == 2) == set_aside and name not in REPEATING]


@cache
def _without_leaks(name: str) -> Host:
    if name in SCIKIT_LEARN:
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        return Host(frame.rename(columns={"target": "y"}), SCIKIT_LEARN[name])
    if name in STATSMODELS:
        import statsmodels.datasets

        task, target, left_out = STATSMODELS[name]
        frame = getattr(statsmodels.datasets, name).load_pandas().data
        return Host(frame.drop(columns=list(left_out)).rename(columns={target: "y"}), task)
    entry, frame = documented(name)
    return Host(
        frame.drop(columns=[*entry["known_leaks"], *entry["suspects"], *CLOCKS], errors="ignore"), entry["task"]
    )


def sample(name: str, seed: int, shuffled: bool) -> Host:
    """Some rows and columns of a table, less its documented leaks and its exact copies.

    Unless `shuffled`, rows keep the order of the file, where that is not the order of time.
    """
    host = _without_leaks(name)
    rng = np.random.default_rng([seed, 6])
    frame = host.frame.drop_duplicates()
    rows = rng.permutation(len(frame))[:MOST_ROWS]
    frame = frame.iloc[rows if shuffled or name in IN_TIME_ORDER else np.sort(rows)].reset_index(drop=True)
    columns = frame.columns.drop("y")
    kept = columns[np.sort(rng.permutation(len(columns))[:MOST_COLUMNS])]
    y = frame.y.astype(float) if host.task == "regression" else pd.factorize(frame.y, sort=True)[0]
    if host.task == "binary" and y.mean() > 0.5:
        y = 1 - y
    return Host(frame[kept].assign(y=y), host.task)
