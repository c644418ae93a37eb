"""What a run shows on stderr while it works, and the log that it keeps."""

import contextlib
import io
import logging
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from auditkit.engine.progress import Progress
from auditkit.results.summary import DataSummary


class Shown(Progress):
    def __init__(self, bar: Bar) -> None:
        self.bar = bar
        self.fits = 0
        self.task = bar.add_task("Reading the table", total=None, fits=0)

    def say(self, text: str) -> None:
        self.bar.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def read(self, data: DataSummary, steps: int) -> None:
        detail = f", positive label {data.positive!r}" if data.positive else ""
        detail = f", {len(data.classes)} classes" if data.task == "multiclass" else detail
        self.say(
            f"{data.rows:,} rows, {len(data.features):,} features. Task: {data.task}{detail} "
            f"(change with --task{' or --positive' if data.positive else ''})."
        )
        self.bar.update(self.task, total=steps, description="Comparing and tuning models")

    def fitted(self) -> None:
        self.fits += 1
        self.bar.update(self.task, fits=self.fits)

    def finished(self, step: str) -> None:
        self.bar.update(self.task, advance=1, description="Running the checks")
        if not self.bar.console.is_terminal:
            self.say(f"done: {step}")


@contextlib.contextmanager
def watching() -> Iterator[tuple[Shown, io.StringIO]]:
    """A progress bar and a log. What the user's own code prints is kept off stdout, which is the verdict's."""
    console = Console(stderr=True)
    record = io.StringIO()
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[fits]} fits"),
        TimeElapsedColumn(),
    )
    log = logging.getLogger("auditkit")
    handler = logging.StreamHandler(record)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    bar = Bar(*columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal)
    try:
        with contextlib.redirect_stdout(sys.stderr), bar:
            yield Shown(bar), record
    finally:
        log.removeHandler(handler)
