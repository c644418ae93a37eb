"""Which model a study audits, and how the report describes it."""

from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from auditkit.data.dataset import Dataset
from auditkit.data.inputs import Inputs
from auditkit.data.scoring import reads_labels
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models import adopt, cloning, stopping
from auditkit.models.boosting import Boosting
from auditkit.models.given_scores import GivenScores, given_scores
from auditkit.models.intake import feeds
from auditkit.models.labels import numbers_its_classes
from auditkit.models.prefitted import Prefitted, as_it_came
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe
from auditkit.models.rehearsal import Rehearsal
from auditkit.models.staged import Staged, in_order
from auditkit.models.supplied import Supplied
from auditkit.models.weighting import weighs_calibrator_alone
from auditkit.models.xgboost_file import SETTINGS_INFERRED
from auditkit.results.records import plain
from auditkit.results.summary import AsItCame, ModelSummary, Preparing
from auditkit.selection.choice import Selection
from auditkit.selection.evaluation import Evaluation
from auditkit.selection.threshold import choose
from auditkit.study.candidates import ENCODERS


def adapters_of(dataset: Dataset, inputs: Inputs) -> list[Recipe]:
    """The user's model or scores as recipes, of which the first that fits is audited."""
    study = dataset.study
    if study.scores:
        recipe = given_scores(dataset.table, study.scores, study.threshold.current, study.higher_is_safer)
        if not recipe.decides and reads_labels(dataset.metric, dataset.table):
            raise InputError(
                f"{dataset.metric.name} needs labels, and these scores are not probabilities. "
                "Say from which score a row counts as positive, with --threshold."
            )
        return [recipe]
    if inputs.estimator is None:
        return []
    return [*adopt.input_adapters(inputs.estimator, dataset, feeds(dataset, inputs))]


def prefitted(dataset: Dataset, inputs: Inputs) -> Prefitted | None:
    """The user's fitted model as it came. None if it is unfitted, or if only clones can do without a column."""
    if inputs.estimator is None or not adopt.is_fitted(inputs.estimator):
        return None
    ways = feeds(dataset, inputs)
    if left_out := [name for name in ways[0].inputs if name not in {*dataset.features, *inputs.unread}]:
        if inputs.test is None:
            return None
        raise InputError(
            f"The fitted model uses {left_out[0]!r}, which the study leaves out. Refit it without that column, "
            "or give it unfitted."
        )
    estimator = cloning.fitted_copy(inputs.estimator)
    rows = Batch(dataset.table, dataset.features, np.arange(len(dataset.table)))
    errors = []
    for feed in ways:
        try:
            return as_it_came(adopt.model_name(estimator), estimator, feed, rows)
        except Exception as error:
            errors.append(error)
    raise InputError(
        f"The fitted model cannot take the table as it is: {type(errors[0]).__name__}: {errors[0]}\n"
        "Give a Pipeline that includes its preparation, or tables that are already prepared; or give it unfitted."
    ) from errors[0]


def with_threshold_in_use(dataset: Dataset, recipe: Recipe | None, rehearsal: Rehearsal) -> Dataset:
    """The dataset whose study has the line now in use, on the scale of the predictions: its own, or the model's."""
    study = dataset.study
    if study.threshold.current is None:
        current = rehearsal.threshold
    elif isinstance(recipe, GivenScores) and recipe.higher_is_safer:
        current = recipe.cut
    else:
        return dataset
    rule = study.threshold.model_copy(update={"current": current})
    return replace(dataset, study=study.model_copy(update={"threshold": rule}))


def _steps(dataset: Dataset, engine: Engine, recipe: Staged) -> tuple[Preparing, ...]:
    fold = dataset.plan.folds[-1]
    [fit] = engine.fits([Job(recipe, dataset.table, dataset.features, fold)])
    first = [step.step for step in recipe.spec.steps if step.step in (*ENCODERS, "cap")]
    shapes = [(len(fold.train), len(dataset.features)), *fit.shapes.tolist()]
    if shapes[0][1] != shapes[1][1] and not set(first) & set(ENCODERS):
        first.append("one_hot")
    names = [" and ".join(first), *(step.step for step in in_order(recipe.spec))]
    steps = [
        Preparing(step=name, rows=(before[0], after[0]), width=(before[1], after[1]))
        for name, (before, after) in zip(names, pairwise(shapes), strict=True)
    ]
    return tuple(steps if first else steps[1:])


def _adaptations(recipe: Supplied, fitted: Prefitted | None, estimator: object) -> tuple[str, ...]:
    """What auditkit did for the model, or for its clones, that its owner's own call would not have."""
    form = recipe.feed.form
    changes = {
        form: form != "given",
        "retyped": bool(recipe.feed.spellings),
        "coded_labels": recipe.coded_labels,
        "unweighted": recipe.weight is not None and recipe.weighting == "none",
        "calibrator_weighted": recipe.weighting == "keyword" and weighs_calibrator_alone(recipe.estimator),
        "matched_labels": fitted is not None and numbers_its_classes(fitted.model.estimator, fitted.model.task),
        "stopping_rows": stopping.stops_early(recipe.estimator),
        "fixed_rounds": adopt.stopped_at(estimator) is not None,
        "inferred_settings": hasattr(estimator, SETTINGS_INFERRED),
    }
    return tuple(name for name, applies in changes.items() if applies)


def _as_it_came(dataset: Dataset, evaluation: Evaluation) -> AsItCame | None:
    fitted = evaluation.fitted
    if fitted is None:
        return None
    threshold = None
    if dataset.table.task.name == "binary" and not evaluation.prefitted and not fitted.memorised:
        threshold = choose(fitted.training, dataset.study.threshold)[0]
    return AsItCame(upper_limit=fitted.upper_limit.value, rows=len(fitted.upper_limit.parts[0].y), threshold=threshold)


def model_summary(
    dataset: Dataset,
    engine: Engine,
    selection: Selection,
    evaluation: Evaluation,
    inputs: Inputs,
    rehearsal: Rehearsal,
) -> ModelSummary:
    recipe = selection.audited.recipe
    if isinstance(recipe, Supplied):
        came_as: Literal["fitted", "cloned"] = "fitted" if evaluation.prefitted else "cloned"
        return ModelSummary(
            name=recipe.name,
            origin=came_as if adopt.is_fitted(inputs.estimator) else "unfitted",
            parameters=adopt.own_parameters(inputs.estimator),
            adaptations=_adaptations(recipe, rehearsal.fitted, inputs.estimator),
            as_it_came=_as_it_came(dataset, evaluation),
            threshold=rehearsal.threshold,
            libraries=adopt.library_versions(inputs.estimator),
            warnings=rehearsal.warnings,
        )
    name = f"{recipe.name} (tuned)" if selection.audited.tuned else recipe.name
    parameters = plain(recipe.settings)
    if isinstance(recipe, Staged):
        return ModelSummary(name=name, origin="candidate", parameters=parameters, steps=_steps(dataset, engine, recipe))
    if selection.built_in:
        has_categories = any(dataset.table.columns[column].categorical for column in selection.audited.columns)
        adaptations = ("ranked",) if isinstance(recipe, Boosting) and has_categories else ()
        return ModelSummary(name=name, origin="built_in", parameters=parameters, adaptations=adaptations)
    return ModelSummary(name=name, origin="scores", parameters={}, higher_is_safer=dataset.study.higher_is_safer)
