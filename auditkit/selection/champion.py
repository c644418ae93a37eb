"""Take in the model that is in use: an estimator, or a column of its predictions."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.data.dataset import Dataset, Holdout
from auditkit.data.inputs import Inputs
from auditkit.data.roles import FEATURE_ROLES
from auditkit.data.scoring import reads_labels
from auditkit.data.table import Split, Table
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError, require_columns
from auditkit.models.adopt import is_fitted
from auditkit.models.given_scores import GivenScores, given_scores
from auditkit.models.intake import take_in
from auditkit.models.recipe import Recipe
from auditkit.models.rehearsal import rehearse
from auditkit.selection.audited import adapters_of, prefitted
from auditkit.selection.choice import first_that_fits
from auditkit.stats.arrays import Array
from auditkit.stats.metrics import AUC, Scored
from auditkit.stats.scores import Design, Score
from auditkit.study import Study
from auditkit.study.blocks import Tuning


@dataclass(frozen=True, eq=False)
class Champion:
    recipe: Recipe
    """Refits it, or looks its scores up."""
    columns: tuple[str, ...]
    threshold: float | None
    """Its decision line, on the scale of the recipe's predictions, where it is known."""
    may_share_threshold: bool
    """Whether the study gives a threshold in use which, between two models that give chances, serves both."""
    came_fitted: bool = False
    as_it_came: Recipe | None = None

    @property
    def scores(self) -> GivenScores | None:
        return self.recipe if isinstance(self.recipe, GivenScores) else None

    def scored_in(self, table: Table) -> Array:
        """Which rows it has a prediction for."""
        if self.scores is None:
            return np.ones(len(table), dtype=bool)
        return _filled(table, self.scores.names)


def _may_share_threshold(study: Study) -> bool:
    return study.threshold.current is not None and not study.higher_is_safer


def _filled(table: Table, names: tuple[str, ...]) -> Array:
    return np.asarray(np.all([table.columns[name].codes >= 0 for name in names], axis=0))


def _looked_up(recipe: Recipe, table: Table, names: tuple[str, ...], engine: Engine) -> Scored:
    rows = np.flatnonzero(_filled(table, names))
    return engine.parts([Job(recipe, table, (), Split(rows, rows))])[0]


def _ranks_backwards(rows: Scored, table: Table) -> bool:
    """A scorecard gives its safest cases most points. No model in use is clearly worse than a guess."""
    if table.task.name != "binary" or np.ptp(rows.y) == 0:
        return False
    return Score(AUC, (rows,), Design(table.task.scarce(rows.y))).estimate().high < 0.5


def _from_scores(dataset: Dataset, holdout: Holdout | None, engine: Engine) -> Champion:
    names = dataset.study.champion_scores
    line = dataset.study.champion_threshold
    # The column may be filled in for the test rows alone. No choice of the audited model depends on it.
    table = dataset.table if holdout is None else holdout.table
    if not _filled(table, names).any():
        raise InputError(f"the column {names[0]!r} is empty. Fill it with the predictions of the model in use.")
    recipe = given_scores(table, names, line)
    rows = _looked_up(recipe, table, names, engine)
    if not recipe.classes and _ranks_backwards(rows, table):
        recipe = given_scores(table, names, line, higher_is_safer=True)
    if not recipe.decides and reads_labels(dataset.metric, table):
        raise InputError(
            f"{dataset.metric.name} needs labels, and its scores are not probabilities. "
            "Say from which score a row counts as positive, with --champion-threshold."
        )
    try:
        dataset.metric.value(rows)
    except ValueError as error:
        raise InputError(f"its scores cannot be judged by {dataset.metric.name}: {error}") from error
    threshold = recipe.cut if recipe.classes or line is not None else None
    return Champion(recipe, (), threshold, _may_share_threshold(dataset.study))


def _columns(dataset: Dataset, inputs: Inputs) -> tuple[str, ...]:
    """A fitted champion keeps the columns that the study drops for the new model, but none that comes too late."""
    roles = dataset.roles
    usable = (*FEATURE_ROLES, "unused")
    offered = inputs.offered or tuple(name for name in roles if roles[name] in usable or name in inputs.wanted)
    require_columns(offered, roles, "the champion")
    read = [name for name in offered if name not in inputs.unread]
    if dataset.study.target in read:
        raise InputError(f"it takes the target {dataset.study.target!r} as a column. Refit it without.")
    barred = ("unavailable", "scores") if is_fitted(inputs.estimator) else ("unavailable", "scores", "dropped")
    return tuple(name for name in read if roles[name] not in barred)


def _require_tested(columns: tuple[str, ...], inputs: Inputs) -> None:
    if inputs.test is not None:
        lacking = set(inputs.data.frame.columns) - set(inputs.test.frame.columns)
        if absent := [name for name in columns if name in lacking]:
            raise InputError(f"it reads {absent[0]!r}, which the test table lacks. Add that column there.")


def _from_model(dataset: Dataset, inputs: Inputs, engine: Engine) -> Champion:
    study = dataset.study.model_copy(update={"scores": (), "tuning": Tuning()})
    inputs = take_in(dataset.study, inputs)
    columns = _columns(dataset, inputs)
    _require_tested(columns, inputs)
    own = replace(dataset, study=study, features=columns)
    fitted = prefitted(own, inputs)
    recipe = first_that_fits(own, engine, adapters_of(own, inputs), "it").recipe
    threshold = study.champion_threshold
    if threshold is None and dataset.table.task.name == "binary":
        threshold = fitted.threshold if fitted else rehearse(own, recipe, None).threshold
    return Champion(recipe, columns, threshold, _may_share_threshold(study), is_fitted(inputs.estimator), fitted)


def champion_of(dataset: Dataset, holdout: Holdout | None, inputs: Inputs, engine: Engine) -> Champion | None:
    """`inputs` hold the champion as their estimator, or None."""
    study = dataset.study
    if inputs.estimator is not None and study.champion_scores:
        raise InputError("Give champion or champion_scores, not both.")
    if inputs.estimator is None and not study.champion_scores:
        if study.pass_marks.champion_gain is not None or study.champion_threshold is not None:
            raise InputError("The study has settings for a champion, and names none. Give champion or champion_scores.")
        return None
    if study.champion_threshold is not None and dataset.table.task.name != "binary":
        raise InputError("champion_threshold applies to two classes. Leave it out.")
    if study.only and "champion" not in study.only:
        return None
    try:
        return _from_scores(dataset, holdout, engine) if study.champion_scores else _from_model(dataset, inputs, engine)
    except InputError as error:
        raise InputError(f"The champion cannot be compared: {error}") from error
