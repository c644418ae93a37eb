"""The sizes, balances, splits and metrics on which intervals and verdicts are tried."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.dataset import Dataset, Holdout, build_dataset
from auditkit.data.inputs import Inputs, Source
from auditkit.stats.cutoffs import SHARED
from auditkit.study import build_study
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts.worlds import Draw, World


@dataclass(frozen=True)
class Design:
    rows: int
    world: World
    settings: dict[str, Any] = field(default_factory=dict)
    share: float = 1.0
    """Of the usual number of runs; large tables get fewer."""

    def draw(self, seed: int) -> Draw:
        """A table with enough rows of the rarer class to be judged."""
        draws = (self.world.draw(self.rows, seed + attempt * 10**6) for attempt in range(100))
        return next(draw for draw in draws if self.world.task != "binary" or draw.frame.y.sum() >= SHARED.judge_rows)

    def dataset(self, frame: pd.DataFrame, seed: int, **settings: Any) -> tuple[Dataset, Holdout | None]:
        study = build_study({"target": "y", "seed": seed, **self.settings, **settings})
        return build_dataset(study, Inputs(Source.of(frame, ReadOptions())))[:2]

    def shuffled(self, seed: int) -> pd.DataFrame:
        frame = self.draw(seed).frame
        return frame.assign(y=np.random.default_rng(seed).permutation(frame.y))


_WORLD = World(0, columns=9)
DESIGNS = {
    "300 rows, 50%": Design(300, replace(_WORLD, seed=1, positives=0.5)),
    "300 rows, 12%": Design(300, replace(_WORLD, seed=2, positives=0.12)),
    "2,000 rows, 2%": Design(2000, replace(_WORLD, seed=3, positives=0.02)),
    "3,000 rows, 25%": Design(3000, replace(_WORLD, seed=4, positives=0.25, strength=1.5)),
    "30,000 rows, 2%": Design(30_000, replace(_WORLD, seed=5, positives=0.02), share=0.2),
    "1,200 rows in 60 groups": Design(1200, replace(_WORLD, seed=6, structure="groups"), {"group": "g"}),
    "2,400 rows in time": Design(2400, replace(_WORLD, seed=7, structure="time"), {"split": {"row_order": True}}),
    "300 rows, regression": Design(300, replace(_WORLD, seed=8, task="regression")),
    "1,500 rows, regression": Design(1500, replace(_WORLD, seed=9, task="regression", strength=1.5), share=0.6),
    "800 rows, weighted F1": Design(800, replace(_WORLD, seed=10, positives=0.2), {"metric": "f1_weighted"}, 0.6),
}
