"""Run checks side by side. One check's failure does not cost the others their results."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from auditkit.checks.check import Check, not_tested
from auditkit.checks.context import Context
from auditkit.helpers import count_cores
from auditkit.results.records import Finding, NotRun, Outcome

log = logging.getLogger("auditkit")
LEFT_OUT = "This audit ran only a part of the checks."
CROWDED_ROWS = 500_000
"""On a longer table each check holds large arrays, so only as many run at once as there are cores."""


def failure(check: Check, error: BaseException) -> Outcome:
    """The error's text may hold a row or a path, so it goes to the log alone."""
    log.error("%s failed", check.name, exc_info=error)
    return NotRun(status="failed", reason=f"It raised {type(error).__name__}."), []


def _validated(check: Check, outcome: Outcome | NotRun) -> Outcome:
    if isinstance(outcome, NotRun):
        return outcome, []
    is_pair = isinstance(outcome, tuple) and len(outcome) == 2
    if not is_pair or not isinstance(outcome[0], check.evidence | NotRun) or not isinstance(outcome[1], list | tuple):
        raise TypeError(f"run must return a pair: its {check.evidence.__name__}, and a list of findings.")
    for finding in outcome[1]:
        if not isinstance(finding, Finding) or finding.code not in check.codes:
            raise TypeError(f"run must give findings whose code is among the check's codes, got {finding!r}.")
    return outcome[0], list(outcome[1])


def _outcome_of(check: Check, context: Context) -> Outcome:
    try:
        reason = check.applies(context)
        if not isinstance(reason, NotRun | None):
            raise TypeError(f"applies must return None, not_applicable(reason) or not_tested(reason), got {reason!r}.")
        return _validated(check, reason or check.run(context))
    except (Exception, SystemExit) as error:
        # An interruption, or an evaluation that was refused, ends the whole audit.
        if context.engine.closed:
            raise
        context.evaluating.result()
        return failure(check, error)


def run_checks(checks: Sequence[Check], context: Context, on_finish: Callable[[str], None]) -> dict[str, Outcome]:
    """An outcome for every check, also for those that the study's `only` leaves out."""
    only = context.dataset.study.only
    started: dict[str, Future[Outcome]] = {}
    local_cores = min(context.engine.cores, count_cores(-1))
    room = threading.Semaphore(local_cores if len(context.dataset.table) > CROWDED_ROWS else len(checks))

    def run(check: Check, earlier: dict[str, Future[Outcome]]) -> Outcome:
        start = time.perf_counter()
        outcome = _outcome_of(check, replace(context, earlier=earlier))
        log.info("%s took %.2f s", check.name, time.perf_counter() - start)
        on_finish(check.name)
        return outcome

    for check in checks:
        if not only or check.name in only:
            room.acquire()
            # A check may wait only for those before it, so no two can wait for each other.
            started[check.name] = context.engine.begin(partial(run, check, dict(started)))
            started[check.name].add_done_callback(lambda _: room.release())
    return {
        check.name: started[check.name].result() if check.name in started else (not_tested(LEFT_OUT), [])
        for check in checks
    }
