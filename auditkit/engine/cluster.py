"""Make fits on a Dask cluster. Each column, target and split is sent to each worker once."""

import contextlib
import functools
import sys
import threading
import time
import uuid
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

from threadpoolctl import ThreadpoolController

from auditkit.data.table import Column, Split, Table
from auditkit.engine.job import Fit, Inquiry, Job
from auditkit.engine.local import Local
from auditkit.environment import source_digest, versions
from auditkit.errors import InputError
from auditkit.models.recipe import Recipe
from auditkit.study.code import STUDY_MODULE

CONNECT_SECONDS = 10
PAUSES = (0.5, 2, 5)
"""Seconds before each new try of a fit, in which the scheduler can notice a dead worker."""


def _installed() -> dict[str, str]:
    return {**versions(), "auditkit's code": source_digest()[:12]}


@functools.lru_cache(maxsize=1)
def _worker_state(audit: str) -> tuple[Local, ThreadpoolController]:
    return Local(), ThreadpoolController()


def _fit(
    audit: str,
    job: tuple[Recipe, list[str], tuple[str, ...], bool, Inquiry | None],
    bare: Table,
    split: Split,
    *columns: Column,
) -> Fit:
    (recipe, names, used, explain, inquiry) = job
    (local, libraries) = _worker_state(audit)
    libraries.limit(limits=1)
    table = bare.with_columns(dict(zip(names, columns, strict=True)))
    return local.fit(Job(recipe, table, used, split, explain, inquiry))


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import cloudpickle
            import distributed
        except ImportError:
            raise InputError('A scheduler needs Dask. In a clone of auditkit: pip install ".[dask]"') from None
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach the scheduler at {address}: {error}. Check the address.") from None
        self.threads = sum(self._client.nthreads().values())
        try:
            self._check_workers()
        except InputError:
            self.close()
            raise
        # The workers cannot import a study's files, so the code in them travels with the model.
        for name in [name for name in sys.modules if name.startswith(STUDY_MODULE)]:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        self._audit = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._sent: dict[object, tuple[Any, Any]] = {}

    def _check_workers(self) -> None:
        if not self.threads:
            raise InputError("The scheduler has no workers. Start some with `dask worker`.")
        try:
            found = self._client.run(_installed)
        except Exception as error:
            raise InputError(f"The workers cannot run auditkit ({error}). Install it on each of them.") from None
        for name, own in _installed().items():
            if others := {theirs[name] for theirs in found.values()} - {own}:
                raise InputError(
                    f"A worker has {name} {min(others)}, and this machine {own}. Install the same on both."
                )

    def _send(self, parts: dict[object, Any]) -> dict[object, Any]:
        with self._lock:
            if new := {key: part for key, part in parts.items() if key not in self._sent}:
                futures = self._client.scatter(list(new.values()), broadcast=True, hash=False)
                # The part is kept too, since its key may be its address.
                self._sent |= dict(zip(new, zip(futures, new.values(), strict=True), strict=True))
            return {key: self._sent[key][0] for key in parts}

    def _forget(self, lost: dict[object, Any]) -> None:
        with self._lock:
            self._sent = {key: entry for key, entry in self._sent.items() if lost.get(key) is not entry[0]}

    def _try(self, job: Job) -> Fit:
        table = job.table
        split = job.split
        columns: dict[object, Column] = {id(column): column for column in table.columns.values()}
        sent = self._send({table.digest: replace(table, columns={}), split.digest: split, **columns})
        task = functools.partial(
            _fit, self._audit, (job.recipe, list(table.columns), job.columns, job.explain, job.inquiry)
        )
        shipped = [sent[key] for key in (table.digest, split.digest, *map(id, table.columns.values()))]
        try:
            fit: Fit = self._client.submit(task, *shipped, key=f"fit-{uuid.uuid4().hex}").result()
        except CancelledError:
            self._forget(sent)
            raise
        return fit

    def fit(self, job: Job) -> Fit:
        """Dask reruns a dead worker's tasks, but cannot bring back data that only that worker had received."""
        for pause in PAUSES:
            with contextlib.suppress(CancelledError, OSError):
                return self._try(job)
            if self._client.status != "running":
                break
            time.sleep(pause)
        return self._try(job)

    def close(self) -> None:
        self._client.close()
