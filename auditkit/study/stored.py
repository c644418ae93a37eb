"""A study as a report holds it: with no folder of this machine, and no value of the table."""

import hashlib
from typing import Any

from auditkit.study import Study
from auditkit.study.paths import file_name, prose_without_paths, value_without_paths


def _withhold_table(table: dict[str, Any]) -> None:
    _keep_file_names(table, "path", "generator")
    if "query" in table:
        # Its literals are values of the table.
        table["query"] = f"withheld, SHA-256 {hashlib.sha256(table['query'].encode()).hexdigest()[:12]}"
    if "arguments" in table:
        table["arguments"] = value_without_paths(table["arguments"])
    if "source" in table:
        table["source"] = prose_without_paths(table["source"])


def _keep_file_names(block: dict[str, Any], *keys: str) -> None:
    for key in block.keys() & keys:
        named = block[key]
        block[key] = [file_name(entry) for entry in named] if isinstance(named, list) else file_name(named)


def stored_settings(study: Study) -> dict[str, Any]:
    settings = study.model_dump(mode="json", exclude_defaults=True)
    _keep_file_names(settings, "model", "champion", "derive", "checks")
    _keep_file_names(settings.get("split", {}), "splitter")
    for block in (settings, *settings.get("rounds", ())):
        for key in block.keys() & {"data", "test", "table"}:
            _withhold_table(block[key])
    for block in (settings.get("tuning", {}), *settings.get("candidates", ())):
        for key in block.keys() & {"space", "params"}:
            block[key] = value_without_paths(block[key])
    if "about" in settings:
        settings["about"] = {key: prose_without_paths(text) for key, text in settings["about"].items()}
    return settings
