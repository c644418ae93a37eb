"""Share fits out over the cores, and never make one twice."""

import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from types import TracebackType
from typing import Self, TypeVar

import numpy as np
import sklearn
from threadpoolctl import ThreadpoolController

from auditkit.data.digest import digest
from auditkit.data.plan import Plan
from auditkit.data.table import Folds, Split, Table
from auditkit.engine.cache import DiskCache
from auditkit.engine.cluster import Cluster
from auditkit.engine.helped import Helped
from auditkit.engine.job import Fit, Inquiry, Job
from auditkit.engine.local import settings_for
from auditkit.engine.pool import Pool
from auditkit.engine.progress import Progress
from auditkit.helpers import count_cores
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Recipe
from auditkit.stats.arrays import Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Metric, Scored
from auditkit.stats.scores import Design, Score, cross_validation_inflation

A = TypeVar("A")
T = TypeVar("T")
SWITCH_SECONDS = 0.0003
"""A boosted fit asks for the interpreter's lock after every tree, and by default would wait 5 ms each time."""


def design_of(table: Table, folds: Folds) -> Design:
    tested = np.concatenate([fold.test for fold in folds])
    distinct = np.flatnonzero(np.bincount(tested))
    reuse = len(tested) / len(distinct)
    return Design(
        scarce=table.task.scarce(table.y[distinct]),
        inflation=cross_validation_inflation(len(folds), reuse),
        clustered=table.clustered or table.rarest < SHARED.judge_rows,
        reuse=reuse,
        grouped=table.clustered and table.times is None,
    )


class Engine:
    """Each fit runs on one thread, so its bits do not depend on how many run beside it."""

    def __init__(
        self,
        n_jobs: int = -1,
        cache: bool = True,
        progress: Progress | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.cores = count_cores(n_jobs)
        workers = self.cores
        self._progress = progress or Progress()
        self._settings = sklearn.get_config()
        self._fitter = Helped(self._settings, workers) if scheduler is None else Cluster(scheduler, self._settings)
        if isinstance(self._fitter, Cluster):
            self.cores = self._fitter.threads
            # These threads only wait, and a second fit in the queue hides the time on the wire.
            workers = 2 * self.cores
        self.workers = workers
        self._libraries = ThreadpoolController()
        self._pool = Pool(workers, self._one_thread)
        self._disk = DiskCache(self._progress.say) if cache else None
        self._memo: dict[str, tuple[Recipe, Future[Fit]]] = {}
        self._lock = threading.Lock()
        self.fitted = 0
        self.recalled = 0
        self.closed = False

    def __enter__(self) -> Self:
        self._limits = self._libraries.limit(limits=1)
        self._switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.closed = True
        self._pool.close(wait=error is None)
        self._fitter.close()
        if self._disk:
            self._disk.close()
        self._limits.restore_original_limits()
        sys.setswitchinterval(self._switch_seconds)
        # A search or a check may have taken the loss for a failure of its own, and gone on.
        if isinstance(self._fitter, Cluster) and self._fitter.lost:
            raise self._fitter.lost from None

    def _one_thread(self) -> None:
        # OpenMP keeps its limit for each thread apart.
        self._libraries.limit(limits=1, user_api="openmp")

    def _as_caller(self) -> None:
        """Threads that drive the fits run the caller's scorer and checks."""
        self._one_thread()
        sklearn.set_config(**self._settings)

    def _answer(self, job: Job, key: str) -> Fit:
        disk = self._disk if job.recipe.durable else None
        fit = disk.get(key) if disk else None
        recalled = fit is not None
        if fit is None:
            fit = self._fitter.fit(job)
            if disk:
                disk.put(key, fit)
        with self._lock:
            self.recalled += recalled
            self.fitted += not recalled
        self._progress.fitted()
        return fit

    def start(self, jobs: Iterable[Job]) -> list[Future[Fit]]:
        futures = []
        for job in jobs:
            key = digest(job.key, settings_for(job.recipe, self._settings))
            with self._lock:
                if key not in self._memo:
                    # The recipe is kept alive because a fingerprint may be its estimator's address.
                    self._memo[key] = job.recipe, self._pool.submit(partial(self._answer, job, key), job.priority)
                futures.append(self._memo[key][1])
        return futures

    def fits(self, jobs: Iterable[Job]) -> list[Fit]:
        return [future.result() for future in self.start(jobs)]

    def ask(self, recipe: Recipe, table: Table, columns: tuple[str, ...], train: Rows, inquiry: Inquiry) -> str:
        # A job must predict some test rows. Here they are of no use.
        [fit] = self.fits([Job(recipe, table, columns, Split(train, train[:2]), inquiry=inquiry)])
        return fit.answer

    def model(self, recipe: Recipe, table: Table, columns: tuple[str, ...]) -> Model:
        """The recipe fitted on all the rows, to be kept. Fits are otherwise known by their predictions alone."""

        def fit() -> Model:
            with sklearn.config_context(**settings_for(recipe, self._settings)):
                return recipe.fit(Batch(table, columns, np.arange(len(table))))

        return self._pool.submit(fit).result()

    def parts(self, jobs: list[Job]) -> tuple[Scored, ...]:
        return tuple(fit.scored(job) for job, fit in zip(jobs, self.fits(jobs), strict=True))

    def score(
        self, recipe: Recipe, table: Table, columns: tuple[str, ...], plan: Plan, metric: Metric, urgent: bool = False
    ) -> Score:
        # Checks that look at one model take that of the last working fold.
        examined = plan.working[-1:]
        parts = self.parts(
            [Job(recipe, table, columns, fold, keep=fold in examined, urgent=urgent) for fold in plan.folds]
        )
        return Score(metric, (Scored.join(parts),) if plan.pooled else parts, design_of(table, plan.folds))

    def begin(self, work: Callable[[], T]) -> Future[T]:
        """Do `work` beside whatever comes next."""
        driver = ThreadPoolExecutor(1, initializer=self._as_caller)
        future = driver.submit(work)
        driver.shutdown(wait=False)
        return future

    def each(self, work: Callable[[A], T], items: Iterable[A]) -> list[T]:
        """Do `work` on all the items side by side, so that their fits keep the cores busy."""
        pending = list(items)
        drivers = ThreadPoolExecutor(min(max(len(pending), 1), 16), initializer=self._as_caller)
        try:
            return list(drivers.map(work, pending))
        finally:
            drivers.shutdown(wait=False, cancel_futures=True)
