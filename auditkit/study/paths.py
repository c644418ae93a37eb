"""Take the folders out of what a user wrote. Reports travel, and a folder can name a client or a person."""

import re
from pathlib import PurePath
from typing import Any

WITHHELD = "…/"
"""Stands for the folders of a path."""
_SEPARATOR = r"[/\\]"
_ENDING = r"\.[A-Za-z][A-Za-z0-9]{0,7}\b"
_WORDS = r"(?:(?![.,;:)] )[^/\\\"\n])*"
"""One name in a path. It may hold spaces, but ends where a clause does."""
_ROOT = rf"(?:file:|[A-Za-z]:|~\w*|\.\.?|%\w+%|\$\w+|\$\{{\w+\}})?{_SEPARATOR}+(?=\S)"
_ROOTED = rf"{_ROOT}(?:{_WORDS}{_SEPARATOR})*(?:{_WORDS}?{_ENDING}|{_WORDS})"
_RELATIVE = rf"[\w-]+{_SEPARATOR}(?:{_WORDS}{_SEPARATOR})*{_WORDS}?{_ENDING}|[\w-]+\\\S*\w"
_ADDRESS = r"(?!file:)(?P<scheme>[a-z][a-z0-9+]+://)(?:[^\s/@]*@)?(?P<rest>\S*[^\s.,;:)])"
_IN_PROSE = re.compile(rf"(?<![^\s(\[\"'=:])(?:{_ADDRESS}|{_ROOTED}|{_RELATIVE})")


def file_name(path: str) -> str:
    """The last part of a path, in the spelling of any system."""
    return re.split(_SEPARATOR, path.rstrip("/\\"))[-1]


def _shortened(path: str) -> str:
    name = file_name(path)
    return WITHHELD + name if re.fullmatch(rf"[^@?]*{_ENDING}", name) else WITHHELD


def value_without_paths(value: Any) -> Any:
    """A free-form setting, at any depth. Any text with a slash may be a path."""
    if isinstance(value, dict):
        return {value_without_paths(key): value_without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [value_without_paths(inner) for inner in value]
    is_path = isinstance(value, str | PurePath) and re.search(_SEPARATOR, str(value))
    return _shortened(str(value)) if is_path else value


def prose_without_paths(text: str) -> str:
    """A sentence. An address on the web stays, less any login in it."""

    def replace(found: re.Match[str]) -> str:
        if found["scheme"] in ("http://", "https://", "ftp://"):
            return found["scheme"] + found["rest"]
        return _shortened(found[0])

    return _IN_PROSE.sub(replace, text)
