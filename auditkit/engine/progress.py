"""What an audit tells of itself while it runs: on stderr, the same in a terminal and in a notebook."""

import contextlib
import logging
import sys
import threading
from collections.abc import Iterator

from tqdm import tqdm

from auditkit.results.summary import DataSummary

LONG_SECONDS = 20
BAR = "{desc} |{bar:20}| {n_fmt}/{total_fmt}{postfix}, {elapsed}"


class _Bar(tqdm):  # type: ignore[misc]
    """Without the lock between processes and the watching thread that tqdm would otherwise leave behind."""

    _lock = threading.RLock()
    monitor_interval = 0


class Progress:
    """Hears how an audit is getting on. This one shows nothing."""

    def say(self, text: str) -> None:
        logging.getLogger("auditkit").warning("%s", text)

    def read(self, data: DataSummary, steps: int) -> None: ...

    def expect(self, seconds: float, cores: int) -> None: ...

    def fitted(self) -> None: ...

    def finished(self, step: str) -> None: ...


def is_watched() -> bool:
    """Whether stderr is in front of someone, and can redraw a line."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{round(seconds, -1):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 90 * 60 else f"{seconds / 3600:.0f} hours"


class Shown(Progress):
    """A bar where someone watches, and otherwise a line for each step."""

    def __init__(self) -> None:
        self._watched = is_watched()
        self._bar = _Bar(desc="Reading", total=1, bar_format=BAR, leave=False, miniters=0, disable=not self._watched)
        self._lock = threading.Lock()
        self._fits = 0

    def say(self, text: str) -> None:
        with self._lock:
            self._bar.write(text, file=sys.stderr)

    def read(self, data: DataSummary, steps: int) -> None:
        task = f"Task: {data.task}"
        if data.positive:
            task += f", positive label {data.positive!r}"
        if data.task == "multiclass":
            task += f", {len(data.classes)} classes"
        self.say(f"{data.rows:,} rows, {len(data.features):,} features. {task}{self.how_to_change(data)}.")
        self._bar.total = steps
        self._bar.set_description_str("Auditing")

    def how_to_change(self, data: DataSummary) -> str:
        return ""

    def expect(self, seconds: float, cores: int) -> None:
        if seconds >= LONG_SECONDS:
            where = "one core" if cores == 1 else f"{cores} cores"
            self.say(f"This is likely to take about {_roughly(seconds)} on {where}, or less if its fits are cached.")

    def fitted(self) -> None:
        with self._lock:
            self._fits += 1
            self._bar.set_postfix_str(f"{self._fits} fits", refresh=False)
            self._bar.update(0)

    def finished(self, step: str) -> None:
        with self._lock:
            self._bar.update()
        if not self._watched:
            self.say(f"done: {step}")

    def close(self) -> None:
        self._bar.close()


@contextlib.contextmanager
def showing(wanted: bool | None) -> Iterator[Progress]:
    """None shows progress in a terminal or a notebook, and keeps a script's log clean."""
    if wanted or (wanted is None and is_watched()):
        with contextlib.closing(Shown()) as shown:
            yield shown
    else:
        yield Progress()
