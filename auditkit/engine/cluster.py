"""Make fits on a Dask cluster. Each column, target and split is sent to each worker once."""

import sys
import threading
import time
import uuid
from concurrent.futures import CancelledError
from typing import Any

from auditkit.engine.job import Fit, Job
from auditkit.engine.local import Settings
from auditkit.engine.shipping import Sender, take_apart
from auditkit.environment import source_digest, versions
from auditkit.errors import InputError
from auditkit.study.code import STUDY_MODULE

CONNECT_SECONDS = 10
PAUSES = (0.5, 2, 5)
"""Seconds before each new try of a fit, in which the scheduler can notice a dead worker."""
WATCH_SECONDS = 2.0
GRACE_SECONDS = 20.0
"""How long a cluster may be without workers, which is time enough for one to restart."""


class ClusterLost(InputError):
    """The cluster can make no more fits, which ends the audit."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The Dask cluster {cause}. Start its workers again, or run without --scheduler.")


def _installed() -> dict[str, str]:
    return {**versions(), "auditkit's code": source_digest()[:12]}


class Cluster:
    def __init__(self, address: str, settings: Settings) -> None:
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
        self._faults = (CancelledError, OSError, RuntimeError, distributed.KilledWorker)
        self._sender = Sender(settings)
        self._lock = threading.Lock()
        self._sent: dict[str, tuple[Any, Any]] = {}
        self.lost: ClusterLost | None = None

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

    def _give_up(self, cause: str) -> ClusterLost:
        self.lost = self.lost or ClusterLost(cause)
        return self.lost

    def _await_a_worker(self) -> None:
        """Dask itself would wait for ever."""
        deadline = time.monotonic() + GRACE_SECONDS
        while self.lost is None and not self._client.nthreads():
            if time.monotonic() > deadline:
                raise self._give_up("has lost its last worker")
            time.sleep(WATCH_SECONDS)
        if self.lost:
            raise self.lost

    def _send(self, parts: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            if new := {key: part for key, part in parts.items() if key not in self._sent}:
                self._await_a_worker()
                futures = self._client.scatter(list(new.values()), broadcast=True, hash=False)
                # The part is kept too, since its key may be its address.
                self._sent |= dict(zip(new, zip(futures, new.values(), strict=True), strict=True))
            return {key: self._sent[key][0] for key in parts}

    def _forget(self, lost: dict[str, Any]) -> None:
        with self._lock:
            self._sent = {key: entry for key, entry in self._sent.items() if lost.get(key) is not entry[0]}

    def _try(self, job: Job) -> Fit | Exception:
        order, parts = take_apart(job, self._sender)
        sent = self._send(dict(parts))
        try:
            future = self._client.submit(order, *(sent[key] for key, _ in parts), key=f"fit-{uuid.uuid4().hex}")
            while True:
                try:
                    outcome: Fit | Exception = future.result(timeout=WATCH_SECONDS)
                    return outcome
                except TimeoutError:
                    self._await_a_worker()
        except CancelledError:
            self._forget(sent)
            raise

    def fit(self, job: Job) -> Fit:
        """Dask reruns a dead worker's tasks, but cannot bring back data that only that worker had received."""
        for pause in (0, *PAUSES):
            if self.lost or self._client.status != "running":
                raise self._give_up("has lost its scheduler")
            time.sleep(pause)
            try:
                outcome = self._try(job)
            except self._faults:
                continue
            if isinstance(outcome, Exception):
                raise outcome
            return outcome
        raise self._give_up("keeps losing the workers that make a fit, perhaps for want of memory")

    def close(self) -> None:
        self._client.close()
