"""Work that is done only if someone asks for its result."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def once(work: Callable[[], T]) -> Callable[[], T]:
    """Like `functools.cache`, but threads that ask at the same time wait for one call and share its result."""
    lock = threading.Lock()
    done: list[T] = []

    def result() -> T:
        with lock:
            if not done:
                done.append(work())
        return done[0]

    return result
