"""Threads that take the most pressing work first."""

import contextlib
import itertools
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class Pool:
    def __init__(self, threads: int, initializer: Callable[[], None]) -> None:
        self._threads = ThreadPoolExecutor(threads, initializer=initializer)
        self._waiting = queue.PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]]()
        self._arrivals = itertools.count()

    def submit(self, work: Callable[[], T], priority: float = 0.0) -> Future[T]:
        future = Future[T]()
        self._waiting.put((-priority, next(self._arrivals), work, future))
        self._threads.submit(self._do_next)
        return future

    def _do_next(self) -> None:
        try:
            *_, work, future = self._waiting.get_nowait()
        except queue.Empty:  # The pool was closed.
            return
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    def close(self, wait: bool) -> None:
        """What has not started is cancelled. With `wait`, what has is finished."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with contextlib.suppress(queue.Empty):
            while True:
                self._waiting.get_nowait()[-1].cancel()
        self._threads.shutdown(wait=wait)
