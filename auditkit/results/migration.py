"""Bring results that an earlier release stored up to the present schema."""

from typing import Any

NOTHING_TO_ASK = (
    "A threshold applies",
    "Calibration applies",
    "The study names no subgroups",
)
"""How schema 1 began the reason of a check that did not apply."""


def from_schema_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Sections that schema 1 lacks stay absent."""
    for section in (*stored["checks"].values(), *stored["review"].values()):
        if section["status"] == "skipped":
            section["applies"] = not section["reason"].startswith(NOTHING_TO_ASK)
    for group in stored["review"]["subgroups"].get("groups", ()):
        group["tested"] = group["against_rest"] is not None
    return {**stored, "schema": 2}
