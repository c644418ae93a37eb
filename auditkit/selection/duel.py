"""Score the champion on the rows behind the headline, beside the audited model."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from auditkit.data.dataset import Dataset, Holdout
from auditkit.data.table import Folds, Split, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.models.recipe import Recipe
from auditkit.selection.champion import Champion
from auditkit.selection.choice import Selection
from auditkit.selection.evaluation import Evaluation, Judged, judged_of
from auditkit.stats.arrays import Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Score, compare

Origin = Literal["scores", "unfitted", "fitted", "cloned"]
Lead = Literal["none", "unclear", "recalled", "unexplained"]
RECALLED = (0.5, 1.5)
"""A fitted model's lead over its clones, as a share of the lead that a clone has on its own training rows. Within
this range, having been trained on the rows explains it."""


@dataclass(frozen=True, eq=False)
class Duel:
    """Both models' predictions for the same rows. Like an Evaluation, it holds no table."""

    champion: Champion
    origin: Origin
    new: Score
    old: Score
    optimism: float
    judged: Judged
    """The audited model's predictions, one a row."""
    old_rows: Scored
    """The champion's, in the same order."""
    old_training: Scored | None
    """With a holdout, the champion's out-of-fold predictions, on which its threshold may be chosen.

    None for one that is scored as it came, since its clones' scores may be on another scale.
    """
    as_it_came: Score | None = None
    """A fitted champion's own score, where that of its clones is used."""
    unexplained: bool = False
    """Whether that score is clearly higher, and not as training on these rows would make it."""


class _Ground:
    """The rows behind the headline that the champion can score, and the audited model's score on them."""

    def __init__(
        self, champion: Champion, dataset: Dataset, engine: Engine, table: Table, folds: Folds, new: Score
    ) -> None:
        self.champion = champion
        self.dataset = dataset
        self.engine = engine
        self.table = table
        self.folds = folds
        self.pooled = len(new.parts) < len(folds)
        tested = [np.concatenate([fold.test for fold in folds])] if self.pooled else [fold.test for fold in folds]
        scored = champion.scored_in(table)
        self.kept = {
            place: scored[rows] for place, rows in enumerate(tested) if len(np.unique(table.y[rows[scored[rows]]])) > 1
        }
        self.rows: Rows = np.concatenate([np.arange(0), *(tested[place][kept] for place, kept in self.kept.items())])
        self.whole = new

    def _narrowed(self, parts: tuple[Scored, ...]) -> Score:
        design = replace(self.whole.design, scarce=self.table.task.scarce(self.table.y[np.unique(self.rows)]))
        return Score(self.whole.metric, tuple(parts[place].take(kept) for place, kept in self.kept.items()), design)

    @property
    def new(self) -> Score:
        complete = len(self.rows) == sum(len(fold.test) for fold in self.folds)
        return self.whole if complete else self._narrowed(self.whole.parts)

    def score(self, recipe: Recipe) -> Score:
        parts = self.engine.parts([Job(recipe, self.table, self.champion.columns, fold) for fold in self.folds])
        return self._narrowed((Scored.join(parts),) if self.pooled else parts)

    def in_sample(self) -> float:
        """A clone's score on the rows that it was trained on."""
        rows = np.arange(len(self.dataset.table))
        job = Job(self.champion.recipe, self.dataset.table, self.champion.columns, Split(rows, rows))
        return self.whole.metric.value(self.engine.parts([job])[0])


def _ground(
    champion: Champion,
    dataset: Dataset,
    holdout: Holdout | None,
    selection: Selection,
    engine: Engine,
    evaluation: Evaluation,
) -> _Ground:
    if holdout is not None and evaluation.held_out is not None:
        split = Split(holdout.split.train, evaluation.held_out)
        return _Ground(champion, dataset, engine, holdout.table, (split,), evaluation.score)
    if evaluation.basis == "scores" and champion.scores:
        rows = np.arange(len(dataset.table))
        return _Ground(champion, dataset, engine, dataset.table, (Split(rows, rows),), evaluation.score)
    return _Ground(champion, dataset, engine, dataset.table, dataset.plan.folds, selection.audited.score)


def _lead_over_clones(own: Score, clones: Score, ground: _Ground) -> Lead:
    if own.value <= clones.value:
        return "none"
    if compare(own, clones).verdict != "better":
        return "unclear"
    recall = ground.in_sample() - clones.value
    return "recalled" if RECALLED[0] * recall <= own.value - clones.value <= RECALLED[1] * recall else "unexplained"


def _stands(lead: Lead, own: Score, clones: Score, tested: bool) -> bool:
    """Whether a fitted champion's own score is the one to use.

    Having seen the rows can only raise it, so it stands where it is the lower. On a test table it stands
    unless memory has plainly raised it.
    """
    if not tested:
        return lead == "none"
    return lead != "recalled" or clones.shortfall < SHARED.split_growth * own.shortfall


def _training_predictions(champion: Champion, dataset: Dataset, engine: Engine) -> Scored | None:
    folds = dataset.plan.quick.folds if dataset.plan.pooled else dataset.plan.folds
    parts = engine.parts([Job(champion.recipe, dataset.table, champion.columns, fold) for fold in folds])
    rows = Scored.join(parts).take(champion.scored_in(dataset.table)[np.concatenate([fold.test for fold in folds])])
    return rows if dataset.table.task.scarce(rows.y) >= SHARED.judge_rows else None


def duel(
    champion: Champion,
    dataset: Dataset,
    holdout: Holdout | None,
    selection: Selection,
    engine: Engine,
    evaluation: Evaluation,
) -> Duel | None:
    """None if the champion has scored too few of the rows to compare them."""
    ground = _ground(champion, dataset, holdout, selection, engine, evaluation)
    if not ground.kept:
        return None
    old = ground.score(champion.recipe)
    origin: Origin = "cloned" if champion.came_fitted else "unfitted"
    own = None
    lead: Lead = "none"
    if champion.scores:
        origin = "scores"
    elif champion.as_it_came is not None:
        own = ground.score(champion.as_it_came)
        lead = _lead_over_clones(own, old, ground)
        if _stands(lead, own, old, tested=evaluation.basis == "test_table"):
            origin = "fitted"
            old = own
    new = ground.new
    trains_its_line = evaluation.held_out is not None and origin != "fitted"
    return Duel(
        champion=champion,
        origin=origin,
        new=new,
        old=old,
        optimism=evaluation.optimism,
        judged=judged_of(new, ground.table, ground.rows),
        old_rows=judged_of(old, ground.table, ground.rows).scored,
        old_training=_training_predictions(champion, dataset, engine) if trains_its_line else None,
        as_it_came=own if origin == "cloned" else None,
        unexplained=origin == "cloned" and lead == "unexplained",
    )
