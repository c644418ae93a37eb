"""Audit a model on a table, and write a report that reviewers can check."""

import importlib
from typing import TYPE_CHECKING, Any

from auditkit.errors import FormatError, InputError

if TYPE_CHECKING:
    from auditkit.api import Audit, audit, run

__all__ = ["Audit", "FormatError", "InputError", "audit", "run"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without the machine-learning libraries.
    if name in __all__:
        return getattr(importlib.import_module("auditkit.api"), name)
    raise AttributeError(f"module 'auditkit' has no attribute {name!r}")
