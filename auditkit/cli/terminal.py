"""What a run shows on stderr while it works, and the log that it keeps."""

import contextlib
import io
import logging
import sys
from collections.abc import Iterator

from auditkit.engine.progress import Shown
from auditkit.results.summary import DataSummary


class ShownWithFlags(Shown):
    def how_to_change(self, data: DataSummary) -> str:
        return " (change with --task or --positive)" if data.positive else " (change with --task)"


@contextlib.contextmanager
def watching() -> Iterator[tuple[Shown, io.StringIO]]:
    """A progress bar and a log. What the user's own code prints is kept off stdout, which is the verdict's."""
    record = io.StringIO()
    log = logging.getLogger("auditkit")
    handler = logging.StreamHandler(record)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with contextlib.redirect_stdout(sys.stderr), contextlib.closing(ShownWithFlags()) as shown:
            yield shown, record
    finally:
        log.removeHandler(handler)
