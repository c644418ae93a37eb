"""What a reader needs to reproduce an audit, with no path of this machine in it."""

import datetime
import functools
import hashlib
import os
import platform
import shlex
from importlib import metadata
from pathlib import Path, PureWindowsPath
from typing import Any

from auditkit.errors import InputError
from auditkit.results.summary import Provenance
from auditkit.study import Study

LIBRARIES = ("auditkit", "numpy", "pandas", "scipy", "scikit-learn", "xgboost", "optuna", "shap")
FLAGS = ("target", "positive", "task", "group", "time", "weight", "drop", "model", "scores", "metric", "goal")
RUN_FLAGS = ("effort", "seed")


@functools.cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in LIBRARIES}}


@functools.cache
def source_digest() -> str:
    """A hash of the code that a fit runs."""
    root = Path(__file__).parent
    files = sorted(file for part in ("data", "models", "engine") for file in (root / part).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def report_date(study: Study) -> datetime.date:
    if study.date is not None:
        return study.date
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else None
    except (ValueError, OverflowError):
        raise InputError(f"SOURCE_DATE_EPOCH must be seconds since 1970, got {epoch!r}.") from None
    return (moment or datetime.datetime.now(datetime.UTC)).date()


def _without_folders(settings: Any, key: str = "") -> Any:
    if isinstance(settings, dict):
        return {name: _without_folders(value, name) for name, value in settings.items()}
    if isinstance(settings, list):
        return [_without_folders(value, key) for value in settings]
    if not isinstance(settings, str):
        return settings
    if key == "query":
        # Its literals are values of the table.
        return f"withheld, SHA-256 {hashlib.sha256(settings.encode()).hexdigest()[:12]}"
    is_path = key in ("path", "model", "derive", "generator", "splitter") or Path(settings).is_absolute()
    return PureWindowsPath(settings).name if is_path else settings


def _command(settings: dict[str, Any], origin: str) -> str:
    if origin == "python":
        return "auditkit.audit(estimator, X, y, ...)"
    if origin == "demo":
        words = ["demo"]
    elif origin == "study":
        words = ["run", "study.yml"]
    else:
        data = dict(settings["data"])
        words = ["run", data.pop("path")]
        given = [(name, settings[name]) for name in FLAGS if name in settings]
        given += [("read", [f"{key}={value}" for key, value in data.items()])]
        given += [("test", settings.get("test", {}).get("path", []))]
        given += [("threshold", settings.get("threshold", {}).get("current", []))]
        for name, values in given:
            for value in values if isinstance(values, list) else [values]:
                words += [f"--{name}", str(value)]
    words += [word for name in RUN_FLAGS if name in settings for word in (f"--{name}", str(settings[name]))]
    return shlex.join(["auditkit", *words])


def provenance(study: Study, origin: str) -> Provenance:
    """`origin` is how the study was given: study, flags, demo or python."""
    settings = _without_folders(study.model_dump(mode="json", exclude_defaults=True))
    return Provenance(
        date=report_date(study), study=settings, command=_command(settings, origin), versions=versions()
    )
