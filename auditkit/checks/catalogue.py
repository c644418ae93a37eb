"""The list of checks: one for each folder here, and then those that a team adds."""

import importlib
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from auditkit.checks.check import Check
from auditkit.errors import InputError
from auditkit.results.records import CODE_PATTERN, NAME_PATTERN
from auditkit.stats.cutoffs import SHARED, Cutoffs
from auditkit.study import Study
from auditkit.study.code import load_object


def _built_in() -> tuple[Check, ...]:
    folders = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.ispkg]
    checks = [importlib.import_module(f"auditkit.checks.{name}").CHECK for name in folders]
    return tuple(sorted(checks, key=lambda check: check.place))


CHECKS = _built_in()
EVIDENCE = {check.name: check.evidence for check in CHECKS}
"""The model by which each stored section is read."""
CUTOFFS = dict([*SHARED, *(entry for check in CHECKS for entry in check.cutoffs)])


def _require_valid(check: object) -> None:
    if not isinstance(check, Check):
        raise InputError(f"checks takes auditkit.Check objects, got {type(check).__name__}.")
    if not re.fullmatch(NAME_PATTERN, check.name):
        raise InputError(f"A check's name must be lower-case letters, digits and underscores, got {check.name!r}.")
    if isinstance(check.codes, str) or not all(re.fullmatch(CODE_PATTERN, code) for code in check.codes):
        raise InputError(f"The codes of {check.name!r} must be a list such as ['{check.name}.too_high'].")
    if not isinstance(check.cutoffs, Cutoffs):
        raise InputError(f"The cutoffs of {check.name!r} must be an instance, such as Limits(), and not its class.")
    if check.core:
        raise InputError(f"The check {check.name!r} sets core, which is for the built-in seven. Leave it out.")


def _require_distinct(kind: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two checks have the {kind} {repeated[0]!r}. Give yours another.")


def battery_of(study: Study, folder: Path, given: Sequence[Check] = ()) -> tuple[Check, ...]:
    """Our checks, then those that the study names, then those that were passed in Python."""
    added = [*(load_object(reference, folder, "checks") for reference in study.checks), *given]
    for check in added:
        _require_valid(check)
    checks = (*CHECKS, *added)
    names = [check.name for check in checks]
    _require_distinct("name", names)
    _require_distinct("code", (code for check in checks for code in check.codes))
    if unknown := [name for name in study.only if name not in names]:
        raise InputError(f"only names {unknown[0]!r}, which is no check. Choose from {', '.join(names)}.")
    return checks
