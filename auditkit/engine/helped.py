"""Make fits in helper processes too. Small fits spend much of their time in Python, where threads take turns."""

import contextlib
import time
from functools import partial
from typing import Any

from auditkit.engine.job import Fit, Job
from auditkit.engine.local import Local, Settings
from auditkit.engine.shipping import Order, Sender, take_apart
from auditkit.helpers import HELPERS, Declined, Helper

MOST_CELLS = 1_500_000
"""The fits of a larger table leave the interpreter free, and copies of it would cost much memory."""
SECONDS_A_HELPER = 4.0
"""Of fitting, before each further helper starts: about twice what starting one costs."""

_kept: dict[str, Any] = {}
"""In a helper, the parts of jobs that it has been sent."""


def _fit_from_parts(order: Order, keys: list[str], new: dict[str, Any]) -> Fit | None:
    """None if the model failed. It is then fitted again at home, where its error has a traceback."""
    _kept.update(new)
    outcome = order(*(_kept[key] for key in keys))
    return outcome if isinstance(outcome, Fit) else None


class Helped:
    """Where a fit is made depends on the clock. Its bits do not."""

    def __init__(self, settings: Settings, cores: int) -> None:
        self._local = Local(settings)
        self._sender = Sender(settings)
        self._cores = cores
        self._seconds = 0.0
        self._may_dismiss = not HELPERS
        self._closed = False

    def _send(self, job: Job, helper: Helper) -> Fit | None:
        order, parts = take_apart(job, self._sender)
        new = {key: part for key, part in parts if key not in helper.holds}
        fit = helper.do(partial(_fit_from_parts, order, [key for key, _ in parts], new))
        helper.holds |= new
        return fit

    def fit(self, job: Job) -> Fit:
        small = len(job.table) * len(job.table.columns) <= MOST_CELLS
        if not (small and job.recipe.durable and self._cores > 1) or self._local.kept.concern(job):
            return self._local.fit(job)
        with contextlib.suppress(Declined), HELPERS.borrow() as helper:
            if fit := self._send(job, helper):
                return fit
        if self._closed:
            raise RuntimeError("The audit has ended.")
        start = time.thread_time()
        fit = self._local.fit(job)
        self._seconds += time.thread_time() - start
        if not self._closed:
            HELPERS.hire(min(int(self._seconds / SECONDS_A_HELPER), self._cores - 1), [__name__])
        return fit

    def close(self) -> None:
        self._closed = True
        self._local.close()
        if self._may_dismiss:
            HELPERS.dismiss()
