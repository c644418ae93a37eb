"""The user's fitted model on the rows at hand, which it may have seen, beside its own clones."""

from dataclasses import dataclass

import numpy as np

from auditkit.data.dataset import Dataset
from auditkit.data.table import Split, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models.recipe import Recipe
from auditkit.selection.choice import Selection
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Design, Score, compare


@dataclass(frozen=True, eq=False)
class FittedScores:
    upper_limit: Score
    """On every row of the table, held out or not."""
    training: Scored
    """Its predictions for the training rows."""
    own: Score
    clones: Score
    """Both are in AUC or R², on the same folds. The clones had not seen the rows that they predict."""

    @property
    def against_clones(self) -> Difference:
        return compare(self.own, self.clones)

    @property
    def memorised(self) -> bool:
        """Whether it does so well on the training rows that its scores there are unlike those of new rows."""
        return (
            self.against_clones.verdict == "better"
            and self.clones.shortfall >= SHARED.split_growth * self.own.shortfall
        )


def score_fitted(
    dataset: Dataset, at_hand: Table, selection: Selection, engine: Engine, fitted: Recipe
) -> FittedScores:
    task = dataset.table.task
    columns = selection.audited.columns
    plan = dataset.plan.quick

    def predictions(table: Table) -> Scored:
        rows = np.arange(len(table))
        return engine.parts([Job(fitted, table, columns, Split(rows, rows))])[0]

    try:
        everywhere = predictions(at_hand)
        upper_limit = Score(dataset.metric, (everywhere,), Design(task.scarce(everywhere.y)))
    except Exception as error:
        raise InputError(f"The fitted model could not score the table: {type(error).__name__}: {error}") from error
    training = predictions(dataset.table)
    clones = engine.score(selection.audited.recipe, dataset.table, columns, plan, task.natural_metric)
    own = Score(task.natural_metric, tuple(training.take(fold.test) for fold in plan.folds), clones.design)
    return FittedScores(upper_limit, training, own, clones)
