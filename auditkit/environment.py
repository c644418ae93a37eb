"""The libraries and the code that an audit runs on."""

import functools
import hashlib
import platform
from importlib import metadata
from pathlib import Path

LIBRARIES = ("auditkit", "numpy", "pandas", "scipy", "scikit-learn", "imbalanced-learn", "xgboost", "optuna", "shap")


@functools.cache
def versions() -> dict[str, str]:
    found = {name: metadata.version(name) for name in LIBRARIES}
    return {"python": platform.python_version(), **found, "platform": f"{platform.system()} {platform.machine()}"}


@functools.cache
def source_digest() -> str:
    """A hash of the code that a fit runs."""
    root = Path(__file__).parent
    files = sorted(
        file for part in ("io", "data", "models", "engine", "stats", "study") for file in (root / part).rglob("*.py")
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
