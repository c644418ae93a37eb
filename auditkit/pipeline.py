"""One path from a study to its results: dataset, selection, evaluation, checks."""

import logging
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from auditkit.checks.battery import run_checks
from auditkit.checks.catalogue import battery_of
from auditkit.checks.check import Check
from auditkit.checks.context import Context
from auditkit.checks.gate import check_acceptances
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.checks.verdict import Subject, results_of
from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import Inputs, load_inputs
from auditkit.data.monotonic import check_monotonic
from auditkit.data.positive import with_named_positive
from auditkit.engine.core import Engine
from auditkit.engine.progress import Progress
from auditkit.errors import FormatError
from auditkit.models.intake import take_in
from auditkit.models.loading import load_model
from auditkit.models.recipe import Recipe
from auditkit.models.rehearsal import rehearse
from auditkit.results import Results
from auditkit.results.provenance import Origin, input_files, provenance
from auditkit.results.records import Outcome
from auditkit.rows.file import RowFile
from auditkit.saved.file import save
from auditkit.selection.ablation import Ablation
from auditkit.selection.audited import adapters_of, model_summary, prefitted, with_threshold_in_use
from auditkit.selection.champion import champion_of
from auditkit.selection.choice import Selection
from auditkit.selection.duel import duel
from auditkit.selection.evaluation import Evaluation, evaluate, evaluate_like
from auditkit.selection.forecast import likely_seconds
from auditkit.study import Study

log = logging.getLogger("auditkit")
T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    """How to run. Nothing here changes a result."""

    n_jobs: int = -1
    cache: bool = True
    allow_pickle: bool = False
    progress: Progress = Progress()  # noqa: RUF009
    scheduler: str | None = None
    rows: Path | None = None
    """Where to write each row's prediction."""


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


def _saved(
    context: Context, outcome: Outcome, recipe: Recipe, origin: Origin
) -> tuple[dict[str, bytes], tuple[FormatError, ...]]:
    dataset = context.dataset
    evidence = outcome[0]
    if not dataset.study.save_model:
        return {}, ()
    threshold = evidence.points[0].threshold if isinstance(evidence, PrThreshold) else None
    try:
        return save(
            dataset, context.engine.model(recipe, dataset.table, dataset.features), threshold, origin.folder
        ), ()
    except FormatError as error:
        return {}, (error,)


def run_study(
    study: Study, inputs: Inputs, origin: Origin, options: Options, added: Sequence[Check] = (), champion: Any = None
) -> Finished:
    """`added` and `champion` were passed in Python, besides what the study names."""
    record = provenance(study, origin)
    progress = options.progress
    checks = battery_of(study, origin.folder, added)
    check_acceptances(study, checks)
    row_file = None if options.rows is None else RowFile(options.rows, input_files(study, origin.folder))
    if row_file is not None:
        row_file.check()
    if champion is None and study.champion:
        champion = load_model(study.champion, origin.folder, options.allow_pickle)
    champion_inputs = replace(inputs, estimator=champion)
    inputs = take_in(study, inputs)
    study = with_named_positive(study, inputs)
    with (
        warnings.catch_warnings(record=True) as caught,
        Engine(options.n_jobs, options.cache, progress, options.scheduler) as engine,
    ):
        warnings.simplefilter("default")
        dataset, holdout, data = build_dataset(study, inputs)
        check_monotonic(dataset)
        progress.read(data, steps=2 + len(study.only or checks))
        adapters = adapters_of(dataset, inputs)
        if not study.only:
            progress.expect(likely_seconds(dataset, adapters, engine.cores), engine.cores)
        in_use = champion_of(dataset, holdout, champion_inputs, engine)
        fitted = prefitted(dataset, inputs)
        selection = Selection(dataset, engine, adapters)
        given = selection.audited.recipe if adapters else None
        rehearsal = rehearse(dataset, given, fitted)
        dataset = with_threshold_in_use(dataset, given, rehearsal)

        def select_and_evaluate() -> Evaluation:
            _timed("selection", options, lambda: selection.audited)
            return _timed("evaluation", options, partial(evaluate, dataset, holdout, selection, engine, fitted))

        evaluating = engine.begin(select_and_evaluate)
        ablation = Ablation(
            selection, lambda refit: evaluate_like(evaluating.result(), dataset, holdout, refit, engine)
        )
        context = Context(
            dataset,
            selection,
            engine,
            evaluating,
            ablation=ablation,
            as_it_came=fitted,
            duel=None if in_use is None else partial(duel, in_use, dataset, holdout, selection, engine),
        )
        outcomes = run_checks(checks, context, progress.finished)
        model = model_summary(dataset, engine, selection, context.evaluation, inputs, rehearsal)
        headline_model = fitted if fitted and context.evaluation.prefitted else selection.audited.recipe
        files, problems = _saved(context, outcomes["pr_threshold"], headline_model, origin)
        if row_file is not None:
            row_file.write(context, holdout, outcomes["segments"][0])
    for message in dict.fromkeys(f"{entry.category.__name__}: {entry.message}" for entry in caught):
        log.info("%s", message)
    log.info("%d fits made, %d read from the cache", engine.fitted, engine.recalled)
    subject = Subject(study, data, model, context.evaluation.headline, record)
    return Finished(results_of(subject, checks, outcomes), files, problems)


def run_files(
    study: Study, origin: Origin, options: Options, added: Sequence[Check] = (), champion: Any = None
) -> Finished:
    """Run a study whose table and model are named in it."""
    estimator = load_model(study.model, origin.folder, options.allow_pickle) if study.model else None
    return run_study(study, load_inputs(study, origin.folder, estimator), origin, options, added, champion)
