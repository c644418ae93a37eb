"""Load the model that a study names: a factory, a file, or a local MLflow folder."""

import re
import warnings
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib
import xgboost
import yaml
from sklearn.exceptions import InconsistentVersionWarning

from auditkit import compat
from auditkit.errors import InputError
from auditkit.models.skops_file import load_skops
from auditkit.study.code import call_object

PICKLES = (".pkl", ".pickle", ".joblib")
BOOSTERS = (".json", ".ubj", ".xgb")
MLFLOW_FLAVOURS = {"sklearn": "pickled_model", "xgboost": "data", "lightgbm": "data", "catboost": "data"}
"""The key under which each flavour names its file."""
ELSEWHERE = "Install auditkit in the environment where the model was made, and run it there"


def _other_version(path: Path, library: str, theirs: str) -> InputError:
    return InputError(
        f"{path.name} was saved by {library} {theirs}, and this environment has {metadata.version(library)}, "
        f"where it may not predict the same. {ELSEWHERE}: pip install auditkit {library}=={theirs}"
    )


def _check_sklearn(path: Path, versions: list[str]) -> None:
    for version in versions:
        if compat.release(version) != compat.SKLEARN:
            raise _other_version(path, "scikit-learn", version)


def _load_pickle(path: Path, allow_pickle: bool) -> Any:
    if not allow_pickle:
        raise InputError(
            f"{path.name} is a pickle, and loading one can run any code. If you trust it, add --allow-pickle; "
            "or save the model with skops."
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return joblib.load(path)
        finally:
            # Also when loading failed: the version is then the cause.
            stale = [entry.message for entry in caught if isinstance(entry.message, InconsistentVersionWarning)]
            _check_sklearn(path, [warning.original_sklearn_version for warning in stale])


def _load_skops(path: Path, trust: bool) -> Any:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            schema = archive.read("schema.json").decode()
        _check_sklearn(path, re.findall(r'"_sklearn_version":\s*\{[^{}]*?"content":\s*"\\"([\w.+]+)', schema))
    return load_skops(path, trust)


def _xgboost_version(saved: bytes) -> str | None:
    """The version is the last entry of a file, in JSON or in UBJSON."""
    ending = saved[-80:]
    if found := re.search(rb'"version":\s*\[\s*(\d+),\s*(\d+),\s*(\d+)', ending):
        return b".".join(found.groups()).decode()
    found = re.search(rb"version\[#L.{8}i(.)i(.)i(.)", ending, re.DOTALL)
    return ".".join(str(ord(part)) for part in found.groups()) if found else None


def _load_xgboost(path: Path) -> xgboost.Booster:
    """XGBoost reads the files of older versions, and silently misreads those of newer ones."""
    saved = path.read_bytes()
    version = _xgboost_version(saved)
    if version and compat.release(version) > compat.release(xgboost.__version__):
        raise InputError(
            f"{path.name} was saved by xgboost {version}, and this environment has the older {xgboost.__version__}. "
            f"{ELSEWHERE}: pip install auditkit xgboost=={version}"
        )
    return xgboost.Booster(model_file=path if path.suffix.lower() == ".json" else bytearray(saved))


def _load_catboost(path: Path) -> Any:
    import catboost  # The user's library, and no dependency of ours.

    loss = catboost.CatBoost().load_model(str(path)).get_all_params()["loss_function"]
    classifies = loss.startswith(("Logloss", "CrossEntropy", "MultiClass", "Focal"))
    model = catboost.CatBoostClassifier() if classifies else catboost.CatBoostRegressor()
    return model.load_model(str(path))


def mlflow_file(folder: Path) -> Path:
    """The file of the model that a folder's MLmodel describes."""
    try:
        flavours = yaml.safe_load((folder / "MLmodel").read_text(encoding="utf-8"))["flavors"]
        files: list[Path] = [folder / flavours[name][key] for name, key in MLFLOW_FLAVOURS.items() if name in flavours]
    except (OSError, yaml.YAMLError, KeyError, TypeError, UnicodeError):
        raise InputError(
            f"{folder} is a folder without a readable MLmodel file. Give a model's file or folder."
        ) from None
    if not files:
        raise InputError(
            f"The MLflow model in {folder.name} has none of the flavours {', '.join(MLFLOW_FLAVOURS)}, so it cannot "
            "be refitted. Give its predictions as scores."
        )
    if not files[0].is_file() or not files[0].resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The MLmodel in {folder.name} names {files[0].name}, which is not in that folder.")
    return files[0]


def _load_file(path: Path, allow_pickle: bool) -> Any:
    suffix = path.suffix.lower()
    if suffix == ".skops":
        return _load_skops(path, allow_pickle)
    if suffix in BOOSTERS:
        return _load_xgboost(path)
    if suffix in (".cbm", ".cb"):
        return _load_catboost(path)
    if any(part.lower() in PICKLES for part in path.suffixes):
        return _load_pickle(path, allow_pickle)
    raise InputError(
        f"{path.name} is not a known model file. Use .skops, .joblib, XGBoost's .json or .ubj, CatBoost's .cbm, "
        "or an MLflow folder; or give the model's predictions as scores."
    )


def load_model(reference: str, folder: Path, allow_pickle: bool) -> Any:
    path = folder / reference
    if not path.exists():
        if ":" in path.name:
            return call_object(reference, folder, "the model")
        raise InputError(f"The model file {path} does not exist. Give a file, or module:factory.")
    file = mlflow_file(path) if path.is_dir() else path
    try:
        return _load_file(file, allow_pickle)
    except InputError:
        raise
    except (ImportError, AttributeError) as error:
        raise InputError(f"{file.name} needs code that is not here: {error}. {ELSEWHERE}.") from error
    except Exception as error:
        raise InputError(f"Cannot load the model in {file.name}: {str(error).partition(chr(10))[0]}") from error
