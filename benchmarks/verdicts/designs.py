"""A design is a way to sample a table, a model and the study's settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from xgboost import XGBClassifier, XGBRegressor

import auditkit
from auditkit.checks.check import Check
from auditkit.checks.context import Context
from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe
from auditkit.results import Results
from auditkit.results.records import Evidence, Outcome
from auditkit.stats.metrics import Scored
from benchmarks.verdicts.populations import Sampler

LOGISTIC = LogisticRegression()
RIDGE = Ridge()
FOREST = RandomForestClassifier(20, min_samples_leaf=3, random_state=0)
_SMALL = {"n_estimators": 20, "max_depth": 4, "subsample": 0.8, "max_bin": 32, "n_jobs": 1}
BOOSTED = XGBClassifier(**_SMALL)
BOOSTED_REGRESSOR = XGBRegressor(**_SMALL)
IN_TIME = {"split": {"row_order": True}}
IN_GROUPS = {"groups": "g"}

Record = dict[str, Any]


@dataclass(frozen=True)
class Design:
    sampler: Sampler
    model: Any
    """None for the built-in models."""
    settings: dict[str, Any] = field(default_factory=dict)
    share: float = 1.0
    """Of the usual number of runs; costly designs get fewer."""

    def audit(self, sample: pd.DataFrame, seed: int, **settings: Any) -> Results:
        settings = {"random_state": seed, "n_jobs": 1, "cache": False, **self.settings, **settings}
        return auditkit.audit(self.model, sample.reset_index(drop=True), "y", **settings).results

    def inspect(
        self, sample: pd.DataFrame, seed: int, look: Callable[[Context], Record], after: Sequence[str] = ()
    ) -> Record:
        """What `look` finds, run as a check of its own in an audit that has only the checks `after` besides."""
        record: Record = {}

        def run(context: Context) -> Outcome:
            record.update(look(context))
            return Evidence(), []

        self.audit(sample, seed, checks=[Check(name="look", question="?", run=run)], only=[*after, "look"])
        if not record:
            raise RuntimeError("The benchmark's own check failed.")
        return record


def calls(designs: dict[str, Design], runs: float) -> list[tuple[str, int]]:
    return [(name, seed) for name, design in designs.items() for seed in range(max(round(runs * design.share), 1))]


def on_rest(context: Context, recipe: Recipe, rest: pd.DataFrame) -> Scored:
    """The answers for the remaining rows of the recipe, fitted on all the audit's training rows."""
    dataset = context.dataset
    task = dataset.table.task
    y = rest.y.to_numpy()
    if task.classifies:
        codes = pd.Index(task.originals).get_indexer(y)
        rest = rest[codes >= 0]
        y = codes[codes >= 0]
    rest = rest.reset_index(drop=True)
    like = dataset.table.columns
    columns = {name: Column(rest[name], rest[name], like[name].categorical) for name in dataset.features}
    rows = np.arange(len(rest))
    weights = np.ones(len(rest))
    model = context.engine.model(recipe, dataset.table, dataset.features)
    answer = model.predict(Batch(Table(task, columns, y, weights, rows), dataset.features, rows))
    return Scored(y, weights, rows, answer.score, answer.label, answer.probabilities)
