"""The three answers that `verify` gives."""

from dataclasses import dataclass
from typing import Literal

from auditkit.verify.diff import listing

LISTED = 8


@dataclass(frozen=True)
class Verified:
    status: Literal[0, 1, 3]
    lines: list[str]


def differs(what: str, *lines: str) -> Verified:
    return Verified(1, [f"Differs: {what}", *lines])


def unconfirmed(reason: str, *lines: str) -> Verified:
    return Verified(3, [f"Could not confirm: {reason}", *lines])


def some(title: str, lines: list[str]) -> list[str]:
    return listing(title, [line if len(line) <= 200 else line[:199] + "…" for line in lines], LISTED)
