"""Keep a closed pipe or a full disk behind stdout or stderr from ending a run, or changing its exit status."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

import typer

from auditkit.errors import InputError

PIPE_CLOSED = 141
"""What a shell reports for a program that its reader has left."""


class _Outlet(io.RawIOBase):
    """Passes bytes on, and keeps an error in place of raising it."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream  # Its file is closed once nothing refers to it.
        self.raw: Any = getattr(stream.buffer, "raw", stream.buffer)
        self.error: OSError | None = None

    def write(self, data: Any) -> int | None:
        try:
            written: int | None = self.raw.write(data)
        except OSError as error:
            self.error = error
            return len(data)
        return written

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self.raw.isatty())

    def fileno(self) -> int:
        return int(self.raw.fileno())


class _Stream(io.TextIOWrapper):
    def __init__(self, stream: TextIO) -> None:
        self.outlet = _Outlet(stream)
        # The verdict has real minus signs and the user's own names, which not every terminal can show.
        super().__init__(io.BufferedWriter(self.outlet), stream.encoding, "backslashreplace", line_buffering=True)

    def close(self) -> None:
        """The user's code may close a stream that we still need."""
        self.flush()


def _reopened(descriptor: int, access: int) -> TextIO:
    """Take up a descriptor that was closed. The next file to be opened would get it, and all that is printed."""
    os.dup2(os.open(os.devnull, access), descriptor)
    return open(descriptor, "w", encoding="utf-8", closefd=False)


@contextlib.contextmanager
def forgiving_streams() -> Iterator[None]:
    # Writing to a closed stdout must still fail, for `print_product` to notice.
    out = _Stream(sys.stdout or _reopened(1, os.O_RDONLY))
    err = _Stream(sys.stderr or _reopened(2, os.O_WRONLY))
    with out, err, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        yield


def print_product(text: str) -> None:
    """Print what a command was asked for. Unlike a verdict, it is in no file, so to lose it is to fail."""
    typer.echo(text, nl=False)
    error = sys.stdout.outlet.error if isinstance(sys.stdout, _Stream) else None
    if isinstance(error, BrokenPipeError):
        raise typer.Exit(PIPE_CLOSED)
    if error is not None:
        raise InputError(f"Cannot write to stdout: {error.strerror}. Send it elsewhere.")
