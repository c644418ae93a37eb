"""The libraries and the code that an audit runs on."""

import functools
import hashlib
import platform
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from auditkit.compat import installed_version

LIBRARIES = ("auditkit", "numpy", "pandas", "scipy", "scikit-learn", "imbalanced-learn", "xgboost", "optuna", "shap")
MODEL_LIBRARIES = frozenset(
    ("numpy", "pandas", "pyarrow", "polars", "scipy", "sklearn", "imblearn", "xgboost", "lightgbm", "catboost")
)


def root_of(module: str) -> str:
    """The package that a module belongs to. `_operator` and `_catboost` are the compiled parts of theirs."""
    root = module.partition(".")[0]
    return root if root.endswith("__") else root.removeprefix("_")


def is_known_code(module: str) -> bool:
    """Whether a module is ours, Python's or a model library's, and so the same in every process."""
    root = root_of(module)
    return root != "__main__" and (root == "auditkit" or root in MODEL_LIBRARIES or root in sys.stdlib_module_names)


@functools.cache
def versions() -> dict[str, str]:
    found = {name: installed_version(name) for name in LIBRARIES}
    return {"python": platform.python_version(), **found, "platform": f"{platform.system()} {platform.machine()}"}


def machine(libraries: Iterable[str]) -> dict[str, str]:
    """The processor, the C library, and the versions of those further libraries that are installed."""
    import numpy as np  # The command line starts without it.

    vectors = np.show_config(mode="dicts")["SIMD Extensions"].get("found") or ["baseline"]
    found = {"processor": vectors[-1], "libc": " ".join(platform.libc_ver()).strip()}
    return found | {name: installed.version for name in libraries for installed in metadata.distributions(name=name)}


@functools.cache
def source_digest() -> str:
    """A hash of all our code. A list of the parts that a fit runs would fall behind, and leave stale fits."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
