"""Which model a study audits, and how the report describes it."""

from dataclasses import replace
from itertools import pairwise

from auditkit.data.dataset import Dataset
from auditkit.data.inputs import Inputs
from auditkit.data.scoring import reads_labels
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models import adopt
from auditkit.models.anatomy import weight_parameter
from auditkit.models.given_scores import given_scores
from auditkit.models.recipe import Recipe
from auditkit.models.staged import Staged, in_order
from auditkit.models.supplied import Supplied, numbers_its_classes
from auditkit.results.records import plain
from auditkit.results.summary import ModelSummary, Preparing
from auditkit.selection.choice import Selection
from auditkit.selection.evaluation import Evaluation
from auditkit.study.candidates import ENCODERS


def with_model_columns(inputs: Inputs) -> Inputs:
    """A fitted model that knows its columns is offered exactly those."""
    if inputs.estimator is None:
        return inputs
    adopt.check_estimator(inputs.estimator)
    names = tuple(str(name).strip() for name in getattr(inputs.estimator, "feature_names_in_", ()))
    if names and (inputs.offered is None or set(names) <= set(inputs.offered)):
        return replace(inputs, offered=names)
    return inputs


def adapters_of(dataset: Dataset, inputs: Inputs) -> list[Recipe]:
    if dataset.study.scores:
        recipe = given_scores(dataset.table, dataset.study.scores, dataset.study.threshold.current)
        if not recipe.decides and reads_labels(dataset.metric, dataset.table):
            raise InputError(
                f"{dataset.metric.name} needs labels, and these scores are not probabilities. "
                "Say from which score a row counts as positive, with --threshold."
            )
        return [recipe]
    if inputs.estimator is None:
        return []
    return [*adopt.input_adapters(inputs.estimator, dataset, inputs.offered or dataset.features, inputs.arrays)]


def prefitted(dataset: Dataset, inputs: Inputs, selection: Selection) -> Recipe | None:
    recipe = selection.audited.recipe
    if not isinstance(recipe, Supplied) or inputs.test is None or not adopt.is_fitted(inputs.estimator):
        return None
    if left_out := [name for name in recipe.inputs if name not in dataset.features]:
        raise InputError(
            f"The fitted model uses {left_out[0]!r}, which the study leaves out. Refit it without that column, "
            "or give it unfitted."
        )
    return adopt.as_fitted(recipe, inputs.estimator)


def as_it_came(dataset: Dataset, inputs: Inputs, selection: Selection) -> Recipe | None:
    """The user's fitted model, if it can take this table. What needs no outcomes may ask it about any rows."""
    recipe = selection.audited.recipe
    if not isinstance(recipe, Supplied) or not adopt.is_fitted(inputs.estimator):
        return None
    if recipe.form == "encoded" or not set(recipe.inputs) <= set(dataset.features):
        return None
    return adopt.as_fitted(recipe, inputs.estimator)


def _steps(dataset: Dataset, engine: Engine, recipe: Staged) -> tuple[Preparing, ...]:
    fold = dataset.plan.folds[-1]
    [fit] = engine.fits([Job(recipe, dataset.table, dataset.features, fold)])
    first = [step.step for step in recipe.spec.steps if step.step in (*ENCODERS, "cap")]
    shapes = [(len(fold.train), len(dataset.features)), *fit.shapes.tolist()]
    first += ["one_hot"] * (shapes[0][1] != shapes[1][1] and not set(first) & set(ENCODERS))
    names = [" and ".join(first), *(step.step for step in in_order(recipe.spec))]
    steps = [
        Preparing(step=name, rows=(before[0], after[0]), width=(before[1], after[1]))
        for name, (before, after) in zip(names, pairwise(shapes), strict=True)
    ]
    return tuple(steps if first else steps[1:])


def model_summary(
    dataset: Dataset, engine: Engine, selection: Selection, evaluation: Evaluation, inputs: Inputs
) -> ModelSummary:
    audited = selection.audited
    recipe = audited.recipe
    if isinstance(recipe, Staged):
        name = recipe.name + " (tuned)" * audited.tuned
        steps = _steps(dataset, engine, recipe)
        return ModelSummary(name=name, origin="candidate", parameters=plain(recipe.settings), steps=steps)
    if not isinstance(recipe, Supplied):
        name = recipe.name + " (tuned)" * audited.tuned
        return ModelSummary(
            name=name, origin="built_in" if selection.built_in else "scores", parameters=plain(recipe.settings)
        )
    unweighted = dataset.study.weight is not None and weight_parameter(recipe.estimator) is None
    matched = evaluation.prefitted and numbers_its_classes(inputs.estimator, dataset.table.task)
    changes = {
        recipe.form: recipe.form != "given",
        "coded_labels": recipe.coded_labels,
        "unweighted": unweighted,
        "matched_labels": matched,
    }
    return ModelSummary(
        name=recipe.name,
        origin="unfitted" if not adopt.is_fitted(inputs.estimator) else "fitted" if evaluation.prefitted else "cloned",
        parameters=adopt.own_parameters(recipe.estimator),
        adaptations=tuple(name for name, applies in changes.items() if applies),
    )
