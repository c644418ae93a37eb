"""The final evaluation: the only code that reads the holdout, after every choice is made."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from auditkit.data.column import Column
from auditkit.data.dataset import Dataset, Holdout
from auditkit.data.neighbours import near_twins
from auditkit.data.splits import scorable
from auditkit.data.table import Split, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Inquiry, Job
from auditkit.errors import InputError
from auditkit.models.builtin import Constant
from auditkit.models.recipe import Recipe
from auditkit.results.summary import Basis, Headline
from auditkit.selection.choice import Selection
from auditkit.selection.fitted import FittedScores, score_fitted
from auditkit.selection.learning import gain_from_all_rows
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.metrics import Scored
from auditkit.stats.scorer import Unscorable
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
    ask: Callable[[Inquiry], str] | None = None
    """With a holdout, puts questions to the model that was scored on it."""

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


def _single(dataset: Dataset, part: Scored) -> Score:
    return Score(dataset.metric, (part,), Design(dataset.table.task.scarce(part.y)))


def _guess(dataset: Dataset, part: Scored) -> Score:
    return best_constant(_single(dataset, part), dataset.metric, dataset.table.task.classifies)


def _without_holdout(dataset: Dataset, selection: Selection, engine: Engine) -> Evaluation:
    audited = selection.audited
    table = dataset.table
    if dataset.study.scores:
        # Given scores were fitted on no fold of ours, so all the rows make one sample.
        rows = np.arange(len(table))
        jobs = [Job(recipe, table, (), Split(rows, rows)) for recipe in (audited.recipe, Constant())]
        predicted, guessed = engine.parts(jobs)
        score = _single(dataset, predicted)
        return Evaluation(score, _guess(dataset, guessed), "scores", None, judged_of(score, table, rows))
    rows = np.concatenate([fold.test for fold in dataset.plan.folds])
    return Evaluation(
        score=audited.score,
        constant=selection.constant.score,
        basis="cross_validation",
        overlap=None,
        judged=judged_of(audited.score, table, rows),
        optimism=selection.optimism,
        pessimism=gain_from_all_rows(dataset, engine, audited),
    )


def _enough(holdout: Holdout, keep: Array) -> bool:
    """Whether these of the held-out rows can be scored."""
    table = holdout.table
    rows = holdout.split.test[keep]
    return bool(scorable(table, (Split(holdout.split.train, rows),))) and table.task.scarce(table.y[rows]) > 2


def _near_copies(dataset: Dataset, holdout: Holdout, predicted: Scored, clean: Array) -> Array:
    """Test rows that are close to a training row. That matters only if the model does better for it."""
    none = np.zeros(len(clean), dtype=bool)
    if not clean.any() or not dataset.plain():
        return none
    split = holdout.split
    near = np.isin(split.test, near_twins(holdout.table, dataset.plain(), split.test[clean], split.train)[0])
    far = clean & ~near
    if not near.any() or not _enough(holdout, far):
        return near
    if not _enough(holdout, near):
        return none
    gain = compare(_single(dataset, predicted.take(near)), _single(dataset, predicted.take(far)), paired=False)
    return near if gain.low > 0 else none


def _clean_rows(dataset: Dataset, holdout: Holdout, predicted: Scored) -> tuple[Array, Overlap | None]:
    """Which held-out rows overlap no training row, and an account of the rest."""
    clean = ~(holdout.copied | holdout.shares_group)
    if not holdout.supplied:
        return clean, None
    near = _near_copies(dataset, holdout, predicted, clean)
    clean &= ~near
    if clean.all():
        return clean, None
    return clean, Overlap(
        copies=int(holdout.copied.sum()),
        near_copies=int(near.sum()),
        shared_groups=int(holdout.shares_group.sum()),
        rows=len(clean),
        with_them=_single(dataset, predicted),
    )


def _evaluate(
    dataset: Dataset, holdout: Holdout | None, selection: Selection, engine: Engine, fitted: Recipe | None
) -> Evaluation:
    if holdout is None:
        return _without_holdout(dataset, selection, engine)
    audited = selection.audited
    table = holdout.table
    split = holdout.split
    if not scorable(table, (split,)):
        raise InputError("The target has one value only in the test table. Give test rows with differing outcomes.")
    recipe = fitted or audited.recipe
    jobs = [Job(recipe, table, audited.columns, split, keep=True, urgent=True), Job(Constant(), table, (), split)]
    try:
        predicted, guessed = engine.parts(jobs)
        clean, overlap = _clean_rows(dataset, holdout, predicted)
        if overlap is not None and not _enough(holdout, clean):
            return replace(_without_holdout(dataset, selection, engine), overlap=overlap)
        score = _single(dataset, predicted.take(clean))
    except Exception as error:
        if selection.built_in and not isinstance(error, Unscorable):
            raise
        raise InputError(f"The model could not score the held-out rows: {type(error).__name__}: {error}") from error
    rows = split.test[clean]
    return Evaluation(
        score=score,
        constant=_guess(dataset, guessed.take(clean)),
        basis="test_table" if holdout.supplied else "holdout",
        overlap=overlap,
        judged=judged_of(score, table, rows),
        prefitted=fitted is not None,
        unweighted=holdout.supplied and bool(np.ptp(predicted.weights[clean]) == 0 < np.ptp(table.weights)),
        held_out=rows,
        ask=lambda inquiry: engine.ask(recipe, table, audited.columns, split.train, inquiry),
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
