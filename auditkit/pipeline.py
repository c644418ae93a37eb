"""One path from a study to its results: dataset, selection, evaluation, checks."""

import logging
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from auditkit.battery import CHECKS
from auditkit.battery.context import Context, Outcome
from auditkit.cutoffs import CUTOFFS
from auditkit.data.dataset import Dataset, build_dataset
from auditkit.data.inputs import Inputs, load_inputs
from auditkit.engine.core import Engine
from auditkit.errors import InputError
from auditkit.evaluation import Evaluation, evaluate
from auditkit.models import adopt
from auditkit.models.given_scores import GivenScores, read_scores
from auditkit.models.recipe import Recipe
from auditkit.models.supplied import Supplied, weight_parameter
from auditkit.privacy import scrub
from auditkit.provenance import provenance
from auditkit.results import Checks, Results, verdict_of
from auditkit.results.records import SEVERITIES, Finding, NotRun
from auditkit.results.summary import DataSummary, ModelSummary
from auditkit.selection import Selection, select
from auditkit.study import Study

log = logging.getLogger("auditkit")
T = TypeVar("T")
STEPS = 2 + len(CHECKS)


class Progress:
    """Hears how an audit is getting on. This one is silent."""

    def read(self, data: DataSummary) -> None: ...

    def fitted(self) -> None: ...

    def finished(self, step: str) -> None: ...


@dataclass(frozen=True)
class Options:
    """How to run. Nothing here changes a result."""

    n_jobs: int = -1
    cache: bool = True
    allow_pickle: bool = False
    progress: Progress = Progress()  # noqa: RUF009


def _with_model_columns(study: Study, inputs: Inputs) -> Inputs:
    """A fitted model that knows its columns is offered exactly those."""
    if inputs.estimator is None:
        return inputs
    adopt.check_estimator(inputs.estimator)
    if inputs.offered is None and (names := getattr(inputs.estimator, "feature_names_in_", None)) is not None:
        return replace(inputs, offered=tuple(map(str, names)))
    return inputs


def _ways(dataset: Dataset, inputs: Inputs) -> list[Recipe]:
    if dataset.study.scores:
        read_scores(dataset.table, dataset.study.scores)
        return [GivenScores(names=dataset.study.scores)]
    if inputs.estimator is None:
        return []
    return [*adopt.ways_to_fit(inputs.estimator, dataset, inputs.offered or dataset.features, inputs.arrays)]


def _as_it_came(dataset: Dataset, inputs: Inputs, selection: Selection) -> Recipe | None:
    recipe = selection.audited.recipe
    if not isinstance(recipe, Supplied) or inputs.test is None or not adopt.is_fitted(inputs.estimator):
        return None
    if left_out := [name for name in recipe.inputs if name not in dataset.features]:
        raise InputError(
            f"The fitted model uses {left_out[0]!r}, which the study leaves out. Refit it without that column, "
            "or give it unfitted."
        )
    return adopt.as_fitted(recipe, inputs.estimator)


def _model_summary(
    dataset: Dataset, inputs: Inputs, selection: Selection, evaluation: Evaluation
) -> ModelSummary:
    audited = selection.audited
    recipe = audited.recipe
    if not isinstance(recipe, Supplied):
        name = recipe.name + " (tuned)" * audited.tuned
        return ModelSummary(
            name=name, origin="built_in" if selection.built_in else "scores", parameters=recipe.settings
        )
    unweighted = dataset.study.weight is not None and weight_parameter(recipe.estimator) is None
    changes = {
        recipe.form: recipe.form != "given",
        "coded_labels": recipe.coded_labels,
        "unweighted": unweighted,
    }
    return ModelSummary(
        name=recipe.name,
        origin="unfitted"
        if not adopt.is_fitted(inputs.estimator)
        else "fitted"
        if evaluation.basis == "test_table"
        else "cloned",
        parameters=adopt.own_parameters(recipe.estimator),
        adaptations=tuple(name for name, applies in changes.items() if applies),
    )


def _timed(step: str, options: Options, work: Callable[[], T]) -> T:
    start = time.perf_counter()
    result = work()
    log.info("%s took %.2f s", step, time.perf_counter() - start)
    options.progress.finished(step)
    return result


def _run_check(name: str, context: Context) -> Outcome:
    try:
        return CHECKS[name](context)
    except Exception as error:  # One check's failure must not cost the others their results.
        log.error("%s failed: %s", name, error, exc_info=error)
        return NotRun(
            status="failed", reason=scrub(f"{type(error).__name__}: {error}", context.dataset.table)
        ), []


def run_study(study: Study, inputs: Inputs, origin: str, options: Options) -> Results:
    record = provenance(study, origin)
    inputs = _with_model_columns(study, inputs)
    with (
        warnings.catch_warnings(record=True) as caught,
        Engine(options.n_jobs, options.cache, options.progress.fitted) as engine,
    ):
        warnings.simplefilter("default")
        dataset, holdout, data = build_dataset(study, inputs)
        options.progress.read(data)
        selection = _timed("selection", options, lambda: select(dataset, engine, _ways(dataset, inputs)))
        fitted = _as_it_came(dataset, inputs, selection)
        evaluation = _timed(
            "evaluation", options, lambda: evaluate(dataset, holdout, selection, engine, fitted)
        )
        context = Context(dataset, selection, engine, evaluation)
        outcomes = engine.each(lambda name: _timed(name, options, lambda: _run_check(name, context)), CHECKS)
        headline = evaluation.headline
    for message in dict.fromkeys(f"{entry.category.__name__}: {entry.message}" for entry in caught):
        log.info("%s", message)
    log.info("%d fits made, %d read from the cache", engine.fitted, engine.recalled)
    checks = Checks.model_validate(
        {name: evidence for name, (evidence, _) in zip(CHECKS, outcomes, strict=True)}
    )
    findings: list[Finding] = [finding for _, found in outcomes for finding in found]
    findings.sort(
        key=lambda finding: (-SEVERITIES.index(finding.severity), not finding.code.startswith("leakage"))
    )
    return Results(
        title=study.title or f"Audit of a model of {study.target}",
        verdict=verdict_of(findings, checks),
        headline=headline,
        findings=tuple(findings),
        data=data,
        model=_model_summary(dataset, inputs, selection, evaluation),
        checks=checks,
        cutoffs=CUTOFFS,
        provenance=record,
    )


def run_files(study: Study, folder: Path, origin: str, options: Options) -> Results:
    """Run a study whose table and model are named in it, by paths that start from `folder`."""
    estimator = adopt.load_model(study.model, folder, options.allow_pickle) if study.model else None
    return run_study(study, load_inputs(study, folder, estimator), origin, options)
