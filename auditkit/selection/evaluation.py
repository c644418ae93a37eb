"""The final evaluation: the only code that reads the holdout, after every choice is made."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from auditkit.data.dataset import Dataset, Holdout
from auditkit.data.neighbours import near_twins
from auditkit.data.splits import scorable
from auditkit.data.table import Column, Split, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models.builtin import Constant
from auditkit.models.recipe import Recipe
from auditkit.results.summary import Basis, Headline
from auditkit.selection.choice import Selection
from auditkit.selection.fitted import FittedScores, score_fitted
from auditkit.selection.learning import gain_from_all_rows
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Design, Score, best_constant, compare


@dataclass(frozen=True, eq=False)
class Overlap:
    """Rows of the user's test table that the model has in effect been trained on."""

    copies: int
    near_copies: int
    shared_groups: int
    """Rows whose group is also among the training rows."""
    rows: int
    with_them: Score


@dataclass(frozen=True, eq=False)
class Judged:
    """One prediction for each row behind the headline."""

    scored: Scored
    inflation: float
    """The variance of a figure over the variance that sampling these rows gives."""
    column: Callable[[str], Column]
    """A column's cells in those rows, by which to group the predictions."""


def judged_of(score: Score, table: Table, rows: Rows) -> Judged:
    """`rows` are in the order of the score's parts. A row that was scored several times counts once."""
    distinct, first = np.unique(rows, return_index=True)
    return Judged(
        scored=Scored.join(score.parts).take(first),
        inflation=score.design.inflation / score.design.reuse,
        column=lambda name: table.columns[name].take(distinct),
    )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The audited model and the constant guess, on the rows behind the headline.

    It holds predictions and no table, so nothing can be fitted or chosen on the holdout through it.
    """

    score: Score
    constant: Score
    basis: Basis
    overlap: Overlap | None
    judged: Judged
    optimism: float = 0.0
    pessimism: float = 0.0
    """What a cross-validated score lacks because each fold trains on only a part of the rows."""
    prefitted: bool = False
    """Whether the user's fitted model was scored, and not a refit."""
    unweighted: bool = False
    """Whether the training rows have weights and the test table has none."""
    held_out: Rows | None = None
    """With a holdout, the places of the rows that were scored."""
    fitted: FittedScores | None = None
    """The user's fitted model on the rows at hand."""

    @property
    def holdout(self) -> Score | None:
        """On held-out rows that overlap no training row."""
        return self.score if self.basis in ("holdout", "test_table") else None

    @property
    def own_scores(self) -> Scored | None:
        """The scores on which to choose the threshold of a model that is judged as it came; None for any other.

        They are those of the training rows, unless it knows these by heart. Then only the test rows show how
        it scores new rows, and each must be judged by a threshold that was chosen without it.
        """
        if not self.prefitted or self.fitted is None:
            return None
        return self.score.parts[0] if self.fitted.memorised else self.fitted.training

    @property
    def headline(self) -> Headline:
        metric = self.score.metric
        estimate = self.score.estimate(self.optimism, self.pessimism).model_dump()
        return Headline(
            **estimate,
            metric=metric.name,
            label=metric.label,
            basis=self.basis,
            constant=self.constant.value,
            rows=len(self.judged.scored.y),
        )


def _evaluate(
    dataset: Dataset, holdout: Holdout | None, selection: Selection, engine: Engine, fitted: Recipe | None
) -> Evaluation:
    audited = selection.audited
    task = dataset.table.task

    def single(part: Scored) -> Score:
        return Score(dataset.metric, (part,), Design(task.scarce(part.y)))

    def without_holdout(overlap: Overlap | None = None) -> Evaluation:
        if not dataset.study.scores:
            rows = np.concatenate([fold.test for fold in dataset.plan.folds])
            guess = selection.constant.score
            return Evaluation(
                audited.score,
                guess,
                "cross_validation",
                overlap,
                judged_of(audited.score, dataset.table, rows),
                selection.optimism,
                gain_from_all_rows(dataset, engine, audited),
            )
        # Given scores were fitted on no fold of ours, so all the rows make one sample.
        rows = np.arange(len(dataset.table))
        jobs = [Job(recipe, dataset.table, (), Split(rows, rows)) for recipe in (audited.recipe, Constant())]
        scores, guess = map(single, engine.parts(jobs))
        return Evaluation(
            scores,
            best_constant(guess, dataset.metric, task.classifies),
            "scores",
            overlap,
            judged_of(scores, dataset.table, rows),
        )

    if holdout is None:
        return without_holdout()
    table = holdout.table
    split = holdout.split
    if not scorable(table, (split,)):
        raise InputError("The target has one value only in the test table. Give test rows with differing outcomes.")
    jobs = [Job(fitted or audited.recipe, table, audited.columns, split), Job(Constant(), table, (), split)]
    try:
        predicted, guessed = engine.parts(jobs)
    except Exception as error:
        if selection.built_in:
            raise
        raise InputError(f"The model could not score the held-out rows: {type(error).__name__}: {error}") from error

    def usable(keep: Array) -> bool:
        return bool(scorable(table, (Split(split.train, split.test[keep]),))) and task.scarce(predicted.y[keep]) > 2

    clean = ~(holdout.copied | holdout.shares_group)
    overlap = None
    if holdout.supplied:
        near = np.zeros(len(clean), dtype=bool)
        if clean.any() and dataset.plain():
            near = np.isin(split.test, near_twins(table, dataset.plain(), split.test[clean], split.train)[0])
        if near.any() and usable(clean & ~near):
            # Closeness to a training row matters only if the model does better for it.
            sides = [single(predicted.take(keep)) for keep in (near, clean & ~near) if usable(keep)]
            near &= len(sides) == 2 and compare(sides[0], sides[1], paired=False).low > 0
        clean &= ~near
        if not clean.all():
            copies, near_copies, shared = (int(mask.sum()) for mask in (holdout.copied, near, holdout.shares_group))
            overlap = Overlap(copies, near_copies, shared, len(clean), single(predicted))
            if not usable(clean):
                return without_holdout(overlap)
    score = single(predicted.take(clean))
    basis: Basis = "test_table" if holdout.supplied else "holdout"
    guess = best_constant(single(guessed.take(clean)), dataset.metric, task.classifies)
    unweighted = holdout.supplied and bool(np.ptp(predicted.weights[clean]) == 0 < np.ptp(table.weights))
    rows = split.test[clean]
    judged = judged_of(score, table, rows)
    return Evaluation(
        score, guess, basis, overlap, judged, prefitted=fitted is not None, unweighted=unweighted, held_out=rows
    )


def evaluate(
    dataset: Dataset, holdout: Holdout | None, selection: Selection, engine: Engine, fitted: Recipe | None
) -> Evaluation:
    """`fitted` is the user's model as it came. On their test table it is scored in place of a refit."""
    tested = holdout is not None and holdout.supplied
    evaluation = _evaluate(dataset, holdout, selection, engine, fitted if tested else None)
    if fitted is None:
        return evaluation
    at_hand = dataset.table if holdout is None or tested else holdout.table
    return replace(evaluation, fitted=score_fitted(dataset, at_hand, selection, engine, fitted))


def evaluate_like(
    headline: Evaluation, dataset: Dataset, holdout: Holdout | None, selection: Selection, engine: Engine
) -> Evaluation:
    """Another selection's model on exactly the rows behind the headline."""
    if holdout is None or headline.held_out is None:
        return _evaluate(dataset, None, selection, engine, None)
    left_out = ~np.isin(holdout.split.test, headline.held_out)
    # Which test rows are near copies was settled for the headline, and must not be asked again of this model.
    same_rows = replace(holdout, supplied=False, copied=left_out)
    return replace(_evaluate(dataset, same_rows, selection, engine, None), basis=headline.basis)
