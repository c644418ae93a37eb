"""Any evidence as the rows of a table, for a check that has no template of its own."""

from collections.abc import Iterator
from typing import Any

from auditkit.display import text
from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate


def _rows(path: tuple[str, ...], value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and all(isinstance(value.get(end), float) for end in ("value", "low", "high")):
        yield ": ".join(path), text.estimate(Estimate.model_validate(value))
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _rows((*path, key), inner)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value, 1):
            yield from _rows((*path, str(number)), inner)
    elif isinstance(value, list):
        yield ": ".join(path), ", ".join(map(_shown, value)) or "none"
    elif value is not None:
        yield ": ".join(path), _shown(value)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return text.amount(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def fields_of(evidence: Evidence) -> list[tuple[str, str]]:
    own = evidence.model_dump(mode="json", exclude=set(Evidence.model_fields))
    return [row for name, value in own.items() for row in _rows((name.replace("_", " "),), value)]
