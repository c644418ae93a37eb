"""The tables that are timed. Generated ones are written once to a folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts.real import FOLDER, catalog
from benchmarks.verdicts.worlds import World
from studies.ecommerce import shop as shop_study

NULL_STUDY = Path(shop_study.__file__).parents[1] / "ecommerce_null"
SHOPPERS = FOLDER / "online_shoppers" / "online_shoppers_intention.csv"


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    task: str = "binary"
    levels: int = 0
    """If given, five more columns are categories with this many levels."""
    seed: int = 20

    def frame(self) -> pd.DataFrame:
        frame = World(self.seed, self.task, columns=self.columns, strength=1.3).draw(self.rows, 0).frame
        rng = np.random.default_rng(self.seed)
        for k in range(5 if self.levels else 0):
            frame[f"place{k}"] = "place " + pd.Series(rng.zipf(1.2, self.rows) % self.levels).astype(str)
        return frame

    def file(self, folder: Path) -> Path:
        path = folder / ("-".join(map(str, vars(self).values())) + ".parquet")
        if not path.exists():
            self.frame().to_parquet(path)
        return path


def _real(name: str, target: str, *leaks: str) -> pd.DataFrame:
    file = next(entry["file"] for entry in catalog() if entry["name"] == name)
    frame = read_table(FOLDER / file, ReadOptions(), target).frame.drop(columns=list(leaks))
    y = frame.pop(target)
    frame["y"] = pd.factorize(y, sort=True)[0] if y.nunique() == 2 else y
    return frame.sample(frac=1, random_state=0)


def shop(rows: int) -> pd.DataFrame:
    """The table of the study ecommerce_null, with its derived features."""
    visits = shop_study.visits(rows, crm_matters=False)
    return visits.join(shop_study.features(visits)).rename(columns={"bought": "y"}).astype({"y": int})


# The last two were not looked at while the search was being worked on.
SEARCHED: dict[str, tuple[Callable[[], pd.DataFrame], float]] = {
    "ecommerce_null": (lambda: shop(600_000), 1 / 3),
    "Online Shoppers": (lambda: _real("online_shoppers", "Revenue"), 0.7),
    "bike sharing": (lambda: _real("bike_sharing", "cnt", "casual", "registered", "instant", "dteday"), 0.7),
    "bank marketing": (lambda: _real("bank_additional", "y", "duration"), 0.7),
    "generated regression": (lambda: Shape(200_000, 20, "regression", seed=21).frame(), 0.3),
}
"""Tables to tune on, and the share of each that is for training. The rest are the fresh rows."""


def train_and_fresh(name: str, folder: Path) -> tuple[Path, Path]:
    make, share = SEARCHED[name]
    frame, files = make(), (folder / f"{name} train.parquet", folder / f"{name} fresh.parquet")
    cut = round(len(frame) * share)
    for part, file in zip((frame[:cut], frame[cut:]), files, strict=True):
        part.to_parquet(file, index=False)
    return files
