"""What a reader needs to reproduce an audit, with no path of this machine in it."""

import datetime
import hashlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from auditkit.environment import machine, versions
from auditkit.errors import InputError
from auditkit.results.summary import Provenance
from auditkit.study import Study
from auditkit.study.blocks import Data
from auditkit.study.code import file_of
from auditkit.study.stored import stored_settings

PLAIN_FLAGS = (
    "target",
    "positive",
    "task",
    "group",
    "time",
    "weight",
    "drop",
    "model",
    "scores",
    "champion",
    "champion_scores",
    "champion_threshold",
    "subgroups",
    "protected",
    "metric",
    "goal",
    "only",
)


@dataclass(frozen=True)
class Origin:
    """How a study was given."""

    kind: Literal["study", "flags", "demo", "python"]
    folder: Path = Path()
    """Where its paths start from."""
    flags: tuple[str, ...] = ()


def report_date(study: Study) -> datetime.date:
    if study.date is not None:
        return study.date
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else None
    except (ValueError, OverflowError):
        raise InputError(f"SOURCE_DATE_EPOCH must be seconds since 1970, got {epoch!r}.") from None
    return (moment or datetime.datetime.now(datetime.UTC)).date()


def _command(settings: dict[str, Any], origin: Origin) -> str:
    if origin.kind == "python":
        return "auditkit.audit(estimator, X, y, ...)"
    given = {key: value for key, value in settings.items() if origin.kind == "flags" or key in origin.flags}
    settles_suspects = origin.kind == "flags" or {"unavailable", "confirmed", "leakage"} & set(origin.flags)
    leakage = settings.get("leakage", {}) if settles_suspects else {}
    data = dict(given.get("data", {}))
    table = data.pop("path", [])
    words = {"demo": ["demo"], "study": ["run", "study.yml"], "flags": ["run", table]}[origin.kind]
    flags = {
        "data": [] if origin.kind == "flags" else table,
        **{name: given.get(name, []) for name in PLAIN_FLAGS},
        "read": [f"{key}={value}" for key, values in data.items() if origin.kind == "flags" for value in _each(values)],
        "test": given.get("test", {}).get("path", []),
        "threshold": given.get("threshold", {}).get("current", []),
        "unavailable": leakage.get("unavailable", []),
        "confirmed": [f"{column}={reason}" for column, reason in leakage.get("confirmed", {}).items()],
        **{name: given.get(name, []) for name in ("effort", "seed")},
    }
    for name, values in flags.items():
        for value in _each(values):
            words += [f"--{name.replace('_', '-')}", str(value)]
    if given.get("higher_is_safer"):
        words.append("--higher-is-safer")
    return shlex.join(["auditkit", *words])


def _each(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def _tables(study: Study) -> list[Data]:
    return [table for table in (study.data, study.test, *(stage.table for stage in study.rounds)) if table]


def code_references(study: Study) -> list[str]:
    """Everything that the study names and that would be run or loaded as a model."""
    named = [
        study.model,
        study.champion,
        study.derive,
        study.split.splitter,
        *study.checks,
        *(table.generator for table in _tables(study)),
    ]
    return [reference for reference in named if reference]


def input_files(study: Study, folder: Path) -> tuple[Path, ...]:
    """The tables, code and models that a study reads."""
    tables = [folder / table.path for table in _tables(study) if table.path]
    return (*tables, *_code_files(study, folder))


def _code_files(study: Study, folder: Path) -> list[Path]:
    files = [file for reference in code_references(study) if (file := file_of(reference, folder))]
    for reference in filter(None, (study.model, study.champion)):
        # An MLflow folder.
        files += [*(folder / reference).glob("MLmodel"), *sorted((folder / reference).glob("model.*"))]
    return [file for file in files if file.is_file()]


def _hashes(files: list[Path]) -> dict[str, str]:
    """By file name. A model and its champion often share one, so a second is numbered."""
    hashes: dict[str, str] = {}
    for file in files:
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        name = file.name if hashes.get(file.name, digest) == digest else f"{file.name} ({len(hashes) + 1})"
        hashes[name] = digest
    return hashes


def _further_libraries(study: Study) -> list[str]:
    """Those that draw the stored pictures of a team's checks, and those that a champion may come from."""
    names = []
    if study.checks:
        names += ["matplotlib", "pillow"]
    if study.champion:
        names += ["lightgbm", "catboost"]
    return names


def provenance(study: Study, origin: Origin) -> Provenance:
    settings = stored_settings(study)
    return Provenance(
        date=report_date(study),
        study=settings,
        origin=origin.kind,
        flags=tuple(sorted(origin.flags)),
        command=_command(settings, origin),
        code=_hashes(_code_files(study, origin.folder)),
        versions=versions(),
        machine=machine(_further_libraries(study)),
    )
