"""Further Python processes, for work that would otherwise queue for one interpreter's lock.

A helper is a new interpreter that never imports the user's script, so no main guard is needed, and it ends when its
input closes. It is only ever a shortcut: what no helper is free for, or fails to bring back, is done at home.
"""

import contextlib
import gc
import importlib
import inspect
import io
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO, Any, TypeVar, cast

from auditkit.environment import is_known_code
from auditkit.errors import InputError

T = TypeVar("T")
MOST_HELPERS = 7
"""Each holds about 250 MB of libraries."""
YOUNG_OBJECTS = 30_000
"""Between two collections. Laying out a PDF makes millions, so the usual 700 is far too few."""
PROGRAM = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; from auditkit.helpers import serve; serve()"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Declined(Exception):
    """The helper did not do the task."""


def count_cores(n_jobs: int) -> int:
    import joblib

    if n_jobs == 0:
        raise InputError("n_jobs must be a number of cores, or -1 for all of them; got 0.")
    return n_jobs if n_jobs > 0 else max(int(joblib.cpu_count()) + 1 + n_jobs, 1)


class _KnownCodeOnly(pickle.Pickler):
    """The user's own code may depend on the state of their process, so it never leaves it."""

    def reducer_override(self, part: Any) -> Any:
        # A compiled function, such as those that rebuild pandas' and Arrow's arrays, has a type from nowhere.
        is_code = isinstance(part, type) or inspect.isroutine(part)
        module = (is_code and getattr(part, "__module__", None)) or type(part).__module__
        if not is_known_code(module):
            raise pickle.PicklingError(module)
        return NotImplemented


def resume_collecting() -> None:
    """After the imports. The libraries' objects live as long as the process, so the collector can leave them be."""
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()


def serve() -> None:
    """A helper's life: it answers each task in turn, with None where the task failed."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while True:
        task = pickle.load(sys.stdin.buffer)
        try:
            answer = pickle.dumps([pickle.loads(task)()])
        except Exception:
            answer = pickle.dumps(None)
        answers.write(answer)
        answers.flush()
        if not gc.isenabled():
            resume_collecting()


def _import(modules: Sequence[str]) -> None:
    for name in modules:
        with contextlib.suppress(OSError):  # WeasyPrint, without Pango.
            importlib.import_module(name)


class Helper:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
        )
        self._tasks = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self.holds: dict[str, object] = {}
        """What it has been sent to keep, by key."""

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def do(self, task: Callable[[], T]) -> T:
        packed = io.BytesIO()
        try:
            _KnownCodeOnly(packed).dump(task)
        except Exception as error:
            raise Declined from error
        try:
            pickle.dump(packed.getvalue(), self._tasks)
            self._tasks.flush()
            answer: list[T] | None = pickle.load(self._answers)
        except BaseException as error:
            # An answer that is left unread would be taken for that of the next task.
            self.end()
            raise (Declined() if isinstance(error, Exception) else error) from None
        if answer is None:
            raise Declined
        return answer[0]

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._tasks, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()


class Helpers:
    def __init__(self) -> None:
        self._hired: list[Helper] = []
        self._idle = queue.SimpleQueue[Helper]()
        self._lock = threading.Lock()
        self._at_home = threading.Lock()

    def __len__(self) -> int:
        return len(self._hired)

    def hire(self, count: int, modules: Sequence[str]) -> None:
        """Bring their number up to `count`, without waiting. Each takes work once it has imported the modules."""
        with self._lock, contextlib.suppress(OSError):
            while len(self._hired) < min(count, MOST_HELPERS):
                self._hired.append(Helper())
                threading.Thread(target=self._prepare, args=(self._hired[-1], modules), daemon=True).start()

    def _prepare(self, helper: Helper, modules: Sequence[str]) -> None:
        with contextlib.suppress(Declined):
            helper.do(partial(_import, modules))
            self._idle.put(helper)

    @contextlib.contextmanager
    def borrow(self) -> Iterator[Helper]:
        """Raises Declined if none is free."""
        try:
            helper = self._idle.get_nowait()
        except queue.Empty:
            raise Declined from None
        try:
            yield helper
        finally:
            if helper.alive:
                self._idle.put(helper)

    def do(self, task: Callable[[], T]) -> T:
        """By a free helper, or else here. This process does one at a time, so a task need not be safe on threads."""
        with contextlib.suppress(Declined), self.borrow() as helper:
            return helper.do(task)
        with self._at_home:
            return task()

    def share(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        with ThreadPoolExecutor(len(self._hired) + 1) as pool:
            return list(pool.map(self.do, tasks))

    def dismiss(self) -> None:
        with self._lock:
            while self._hired:
                self._hired.pop().end()
            self._idle = queue.SimpleQueue()


HELPERS = Helpers()
