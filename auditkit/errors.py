"""Errors that a user can put right, and help with misspelt names."""

import contextlib
import difflib
import traceback
from collections.abc import Iterable, Iterator


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line exits with 2."""


class FormatError(RuntimeError):
    """An output format could not be produced on this machine; the command line exits with 3."""


@contextlib.contextmanager
def refusing_exit() -> Iterator[None]:
    """The user's code must not end the program: with status 0 that would pass for an audit."""
    try:
        yield
    except SystemExit as stop:
        place = traceback.extract_tb(stop.__traceback__)[-1]
        raise InputError(
            f"{place.filename}, line {place.lineno}, called sys.exit({'' if stop.code is None else repr(stop.code)}) "
            "during the audit. Remove the call, or put it under `if __name__ == '__main__':`."
        ) from stop


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else lists some."""
    by_folded = {option.casefold(): option for option in valid}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if close:
        return f"Did you mean {by_folded[close[0]]!r}?"
    shown = [repr(option) for option in by_folded.values()]
    more = f" and {len(shown) - 20} more" if len(shown) > 20 else ""
    return f"Choose from {', '.join(shown[:20])}{more}."


def require_columns(names: Iterable[str], present: Iterable[str], setting: str) -> None:
    """Refuse the first name that is not a column, saying which setting asked for it."""
    known = dict.fromkeys(present)
    for name in names:
        if name not in known:
            raise InputError(f"The table has no column {name!r}, named by {setting}. {suggest(name, known)}")
