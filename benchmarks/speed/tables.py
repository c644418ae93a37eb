"""The tables that are timed. Each has its target in `y`, and is written once to a folder."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts.real import FOLDER, catalog
from benchmarks.verdicts.worlds import World
from studies.ecommerce import shop as shop_study

Maker = Callable[[], pd.DataFrame]


def real(name: str, *left_out: str) -> pd.DataFrame:
    """Without its known leaks and identifiers, shuffled, and with classes numbered from 0 as XGBoost wants them."""
    entry = next(entry for entry in catalog() if entry["name"] == name)
    frame = read_table(FOLDER / entry["file"], ReadOptions(), entry["target"]).frame
    frame = frame.drop(columns=[*entry["known_leaks"], *left_out])
    y = frame.pop(entry["target"])
    frame["y"] = y if entry["task"] == "regression" else pd.factorize(y, sort=True)[0]
    return frame.sample(frac=1, random_state=0)


def mixed(rows: int, columns: int, task: str = "binary", seed: int = 20) -> pd.DataFrame:
    """Numbers, categories and gaps, with about as much noise as signal."""
    return World(seed, task, columns=columns, strength=1.3).draw(rows, 0).frame


def classes(rows: int, columns: int, count: int) -> pd.DataFrame:
    X, y = make_classification(
        rows, columns, n_informative=8, n_classes=count, n_clusters_per_class=1, class_sep=1.3, random_state=0
    )
    return pd.DataFrame(X.round(5)).add_prefix("x").assign(y=y)


def bumps(rows: int, columns: int, noise: float) -> pd.DataFrame:
    """A smooth surface over triples of the first six columns. It rewards many deep trees."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (rows, columns))
    surface = np.zeros(rows)
    for _ in range(20):
        distance = np.linalg.norm(X[:, rng.choice(6, 3, replace=False)] - rng.uniform(-1, 1, 3), axis=1)
        surface += rng.normal() * np.exp(-2 * distance**2)
    y = surface / surface.std() + noise * rng.normal(size=rows)
    return pd.DataFrame(X.round(5)).add_prefix("x").assign(y=y.round(5))


def shop(rows: int) -> pd.DataFrame:
    """The table of the study ecommerce_null, with its derived features."""
    visits = shop_study.visits(rows, crm_matters=False)
    return visits.join(shop_study.features(visits)).rename(columns={"bought": "y"}).astype({"y": int})


TUNED_ON: dict[str, Maker] = {
    "heart": lambda: real("heart_303"),
    "small": lambda: mixed(1470, 34),
    "shoppers": lambda: real("online_shoppers"),
    "bank": lambda: real("bank_additional"),
    "seven-classes": lambda: classes(13_600, 16, 7),
    "surface": lambda: bumps(20_600, 9, noise=0.45),
    "low-noise": lambda: bumps(5900, 21, noise=0.05),
    "ames": lambda: real("ames", "Order", "PID"),
    "telco": lambda: real("telco_plain", "customerID"),
    "wine": lambda: real("wine_quality"),
    "wide": lambda: mixed(1500, 120, "regression", seed=31),
    "fifty-thousand": lambda: mixed(50_000, 20, seed=32),
}
UNSEEN: dict[str, Maker] = {
    "taiwan": lambda: real("taiwan_default", "ID"),
    "diabetes": lambda: real("pima"),
    "mixed-classes": lambda: mixed(8000, 25, "multiclass", seed=41),
    "sixty-thousand": lambda: mixed(60_000, 15, "regression", seed=42),
}
"""These played no part in making auditkit quicker."""
AUDITED = TUNED_ON | UNSEEN

SEARCHED: dict[str, tuple[Maker, float]] = {
    "ecommerce": (lambda: shop(600_000), 1 / 3),
    "shoppers": (TUNED_ON["shoppers"], 0.7),
    "bikes": (lambda: real("bike_sharing", "instant", "dteday"), 0.7),
    "bank": (TUNED_ON["bank"], 0.7),
    "regression": (lambda: mixed(200_000, 20, "regression", seed=21), 0.3),
}
"""Tables to tune on, and the share of each that is for training. The rest are the fresh rows."""


def written(file: Path, make: Maker) -> Path:
    if not file.exists():
        unfinished = file.with_suffix(".part")
        write = pd.DataFrame.to_csv if file.suffix == ".csv" else pd.DataFrame.to_parquet
        write(make(), unfinished, index=False)
        unfinished.rename(file)
    return file


def audited(name: str, folder: Path) -> Path:
    return written(folder / f"{name}.csv", AUDITED[name])


def with_suspect(name: str, folder: Path) -> Path:
    """The table with a column `late` that all but gives its target away."""

    def make() -> pd.DataFrame:
        frame = AUDITED[name]()
        return frame.assign(late=(frame.y + np.random.default_rng(0).normal(0, 0.35, len(frame))).round(3))

    return written(folder / f"{name}-suspect.csv", make)


def large(rows: int, folder: Path) -> Path:
    return written(folder / f"{rows}.parquet", lambda: mixed(rows, 30))


def train_and_fresh(name: str, folder: Path) -> tuple[Path, Path]:
    make, share = SEARCHED[name]
    frame = make()
    cut = round(len(frame) * share)
    train = written(folder / f"{name}-train.parquet", lambda: frame[:cut])
    return train, written(folder / f"{name}-fresh.parquet", lambda: frame[cut:])
