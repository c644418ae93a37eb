"""The one fit that the effects and robustness checks share."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.data.splits import sample_of_rows, thin
from auditkit.data.table import Table
from auditkit.examination.altering import stacked
from auditkit.examination.inquiries import Examination, SameTreatment, Sample
from auditkit.examination.records import Answers, Examined, Stress
from auditkit.models.builtin import linear
from auditkit.models.recipe import Recipe
from auditkit.stats.arrays import Array, Rows

SEEN_ROWS = 3000
UNSEEN_PER_EXPLAINED = 4
"""Unseen rows that are treated, as a multiple of the effort's explained rows."""
ALTERED_CELLS = 60_000
"""Rows times columns of one alteration, at most: a wide table is examined on fewer rows."""
LEAST_ROWS = 60
REFUSED = "The model raised an error on rows with altered cells. The log has its text."


def _balanced(table: Table, size: int, seed: int) -> tuple[Rows, Array]:
    """About `size` rows that keep a rare class, with the weights that undo its favouring."""
    rows = np.arange(len(table))
    if len(rows) <= size:
        return rows, table.weights
    strata = table.task.strata(table.y)
    counts = np.bincount(strata)
    # Half the rows are shared out by the strata's sizes, and half equally.
    wanted = np.minimum(counts, np.ceil(size / 2 * (counts / len(rows) + 1 / np.count_nonzero(counts)))).astype(int)
    order = np.random.default_rng(seed).permutation(rows)
    drawn = np.sort(np.concatenate([order[strata[order] == k][:count] for k, count in enumerate(wanted)]))
    return drawn, table.weights[drawn] * counts[strata[drawn]] / wanted[strata[drawn]] * len(drawn) / len(rows)


def _trained_and_unseen(context: Context) -> tuple[Rows, Table]:
    """With held-out rows, the model behind the headline is examined on them; else that of the last fold."""
    table = context.dataset.table
    size = UNSEEN_PER_EXPLAINED * context.effort.explained_rows
    if context.evaluation.holdout is None:
        fold = context.dataset.plan.working[-1]
        trained = fold.train
        unseen = table.take(fold.test)
    else:
        rows = context.judged.scored
        trained = np.arange(len(table))
        columns = {name: context.judged.column(name) for name in table.columns}
        unseen = Table(table.task, columns, rows.y, rows.weights, rows.units)
    drawn, weights = _balanced(unseen, size, context.seed)
    return trained, replace(unseen.take(drawn), weights=weights)


def _joined(first: Table, second: Table) -> Table:
    return Table(
        first.task,
        {name: stacked(column, second.columns[name]) for name, column in first.columns.items()},
        np.concatenate([first.y, second.y]),
        np.concatenate([first.weights, second.weights]),
        np.concatenate([first.units, second.units]),
    )


@dataclass(frozen=True, eq=False)
class Examiner:
    """Both checks ask the same of the engine, which then fits and answers once."""

    context: Context
    trained: Rows
    examination: Examination

    @staticmethod
    def of(context: Context) -> "Examiner":
        dataset = context.dataset
        columns = context.selection.audited.columns
        trained, unseen = _trained_and_unseen(context)
        seen = dataset.table.take(thin(dataset.table, trained, SEEN_ROWS, context.seed))
        sample = Sample(_joined(seen, unseen), len(seen) + np.arange(len(unseen)), columns, context.seed)
        rows = min(context.effort.explained_rows, max(ALTERED_CELLS // len(seen.columns), LEAST_ROWS))
        declared = tuple(name for name in dataset.study.monotonic if name in columns)
        return Examiner(
            context, trained, Examination(sample, dataset.plain(columns), rows, declared, context.threshold)
        )

    def _examine(self, recipe: Recipe, examination: Examination) -> Answers:
        table = self.context.dataset.table
        answer = self.context.engine.ask(recipe, table, examination.sample.columns, self.trained, examination)
        return Answers.model_validate_json(answer)

    def answers(self) -> tuple[Answers, Examined]:
        """Of a model that has not seen the treated rows."""
        evaluation = self.context.evaluation
        if evaluation.ask is None:
            return self._examine(self.context.selection.audited.recipe, self.examination), "fold"
        answers = Answers.model_validate_json(evaluation.ask(self.examination))
        return answers, "as_it_came" if evaluation.prefitted else "final"

    def effects(self) -> tuple[Answers, Examined]:
        """Effects need no outcomes, so a fitted model can be asked even about rows that it was trained on."""
        given = self.context.as_it_came
        if given is not None and not self.context.evaluation.prefitted:
            answers = self._examine(given, replace(self.examination, stress=False))
            if not answers.refused:
                return answers, "as_it_came"
        return self.answers()

    def simple_model(self, stress: Stress) -> tuple[str, Stress]:
        """The name of the simplest built-in model, and what the same treatments do to it."""
        context = self.context
        table = context.dataset.table
        recipe = linear(table.task, context.seed)
        sample = replace(self.examination.sample, columns=self.examination.candidates)
        drivers = tuple(dict.fromkeys(trial.column for trial in stress.trials))
        trained = sample_of_rows(table, self.trained, SEEN_ROWS, context.seed)
        treatment = SameTreatment(sample, drivers, stress.flagged)
        answer = context.engine.ask(recipe, table, sample.columns, trained, treatment)
        return recipe.name, Stress.model_validate_json(answer)
