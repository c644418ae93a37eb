"""One path from a study to its results: dataset, selection, evaluation, checks."""

import logging
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from auditkit.audited import as_it_came, model_summary, ways, with_model_columns
from auditkit.battery import CHECKS
from auditkit.battery.context import Context, Outcome
from auditkit.cutoffs import CUTOFFS
from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import Inputs, load_inputs
from auditkit.engine.core import Engine
from auditkit.errors import FormatError
from auditkit.evaluation import evaluate
from auditkit.gate import accept, check_acceptances, judge_marks
from auditkit.models import adopt
from auditkit.models.recipe import Recipe
from auditkit.privacy import scrub
from auditkit.provenance import Origin, provenance
from auditkit.render.formats import PACKAGED
from auditkit.results import Checks, Results, Review, any_failed, verdict_of
from auditkit.results.evidence import PrThreshold
from auditkit.results.records import SEVERITIES, NotRun
from auditkit.results.summary import DataSummary
from auditkit.saving import save
from auditkit.selection import select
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
    scheduler: str | None = None


@dataclass(frozen=True)
class Finished:
    results: Results
    files: dict[str, bytes]
    """The saved model, if the study asks for it."""
    problems: tuple[FormatError, ...]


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
        # An interruption, or an evaluation that was refused, ends the whole audit.
        if context.engine.closed:
            raise
        context.evaluating.result()
        log.error("%s failed", name, exc_info=error)
        return NotRun(status="failed", reason=scrub(f"{type(error).__name__}: {error}", context.dataset.table)), []


def _saved(
    context: Context, outcome: Outcome, recipe: Recipe, origin: Origin
) -> tuple[dict[str, bytes], tuple[FormatError, ...]]:
    dataset, evidence = context.dataset, outcome[0]
    if not dataset.study.save_model:
        return {}, ()
    threshold = evidence.points[0].threshold if isinstance(evidence, PrThreshold) else None
    try:
        return save(
            dataset, context.engine.model(recipe, dataset.table, dataset.features), threshold, origin.folder
        ), ()
    except FormatError as error:
        return {}, (error,)


def run_study(study: Study, inputs: Inputs, origin: Origin, options: Options) -> Finished:
    record, progress = provenance(study, origin), options.progress
    check_acceptances(study, PACKAGED)
    inputs = with_model_columns(inputs)
    with (
        warnings.catch_warnings(record=True) as caught,
        Engine(options.n_jobs, options.cache, progress.fitted, options.scheduler) as engine,
    ):
        warnings.simplefilter("default")
        dataset, holdout, data = build_dataset(study, inputs)
        progress.read(data)
        selection = _timed("selection", options, lambda: select(dataset, engine, ways(dataset, inputs)))
        fitted = as_it_came(dataset, inputs, selection)
        final = partial(evaluate, dataset, holdout, selection, engine, fitted)
        context = Context(dataset, selection, engine, engine.begin(lambda: _timed("evaluation", options, final)))
        ran = engine.each(lambda name: _timed(name, options, lambda: _run_check(name, context)), CHECKS)
        outcomes = dict(zip(CHECKS, ran, strict=True))
        headline, model = context.evaluation.headline, model_summary(context, inputs)
        files, problems = _saved(context, outcomes["pr_threshold"], fitted or selection.audited.recipe, origin)
    for message in dict.fromkeys(f"{entry.category.__name__}: {entry.message}" for entry in caught):
        log.info("%s", message)
    log.info("%d fits made, %d read from the cache", engine.fitted, engine.recalled)

    evidence = {name: outcome[0] for name, outcome in outcomes.items()}
    checks, review = Checks.model_validate(evidence), Review.model_validate(evidence)
    marks, findings = judge_marks(study, headline, review)
    findings = [accept(finding, study.accept) for finding in (*findings, *(f for _, found in ran for f in found))]
    # Among equals a leak comes first, since it puts every other figure in doubt.
    findings.sort(key=lambda f: (-SEVERITIES.index(f.severity), f.accepted is None, not f.code.startswith("leakage")))
    results = Results(
        title=study.title or f"Audit of a model of {study.target}",
        verdict=verdict_of(findings, any_failed(checks, review)),
        headline=headline,
        findings=tuple(findings),
        data=data,
        model=model,
        checks=checks,
        review=review,
        marks=marks,
        cutoffs=CUTOFFS,
        provenance=record,
    )
    return Finished(results, files, problems)


def run_files(study: Study, origin: Origin, options: Options) -> Finished:
    """Run a study whose table and model are named in it."""
    estimator = adopt.load_model(study.model, origin.folder, options.allow_pickle) if study.model else None
    return run_study(study, load_inputs(study, origin.folder, estimator), origin, options)
