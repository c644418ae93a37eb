"""Audit a model on a table, and write a report that reviewers can check."""

import importlib
from typing import TYPE_CHECKING, Any

from auditkit.errors import FormatError, InputError

if TYPE_CHECKING:
    from auditkit.api import Audit, audit, run
    from auditkit.checks.check import Check, not_applicable, not_tested
    from auditkit.checks.context import Context
    from auditkit.results.records import Evidence, Finding
    from auditkit.stats.cutoffs import Cutoffs, cutoff
    from auditkit.stats.estimates import Estimate

__all__ = [
    "Audit",
    "Check",
    "Context",
    "Cutoffs",
    "Estimate",
    "Evidence",
    "Finding",
    "FormatError",
    "InputError",
    "audit",
    "cutoff",
    "not_applicable",
    "not_tested",
    "run",
]
_HOMES = {
    "api": ("Audit", "audit", "run"),
    "checks.check": ("Check", "not_applicable", "not_tested"),
    "checks.context": ("Context",),
    "results.records": ("Evidence", "Finding"),
    "stats.cutoffs": ("Cutoffs", "cutoff"),
    "stats.estimates": ("Estimate",),
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without the machine-learning libraries.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"auditkit.{module}"), name)
    raise AttributeError(f"module 'auditkit' has no attribute {name!r}")
