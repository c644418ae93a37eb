"""Take in the user's model: load it, name it, and list the ways in which it might take the table."""

import hashlib
import io
import json
import pickle
import sys
import types
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import xgboost
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from auditkit import compat
from auditkit.data.dataset import Dataset
from auditkit.data.table import digest
from auditkit.errors import InputError, suggest
from auditkit.models.anatomy import final_step, is_search
from auditkit.models.feed import Form
from auditkit.models.skops_file import load_skops
from auditkit.models.spaces import space_of
from auditkit.models.supplied import Supplied
from auditkit.results.records import Parameter
from auditkit.study.code import call_object

LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm", "numpy", "scipy", "pandas"}
PICKLES = (".pkl", ".pickle", ".joblib")


def _load_xgboost(path: Path) -> Any:
    booster = xgboost.Booster(model_file=path)
    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    model = xgboost.XGBClassifier() if objective.startswith(("binary", "multi")) else xgboost.XGBRegressor()
    model.load_model(path)
    return model.set_params(n_estimators=booster.num_boosted_rounds(), enable_categorical=True, feature_types=None)


def load_model(reference: str, folder: Path, allow_pickle: bool) -> Any:
    path = folder / reference
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if not path.is_file():
        if ":" in path.name:
            return call_object(reference, folder, "the model")
        raise InputError(f"The model file {path} does not exist. Give a file, or module:factory.")
    pickled = any(suffix in PICKLES for suffix in suffixes)
    if pickled and not allow_pickle:
        raise InputError(
            f"{path.name} is a pickle, and loading one can run any code. If you trust it, add --allow-pickle; "
            "or save the model with skops."
        )
    if not pickled and suffixes[-1:] not in ([".skops"], [".json"], [".ubj"]):
        raise InputError(f"{path.name} is not a known model file. Use .skops, XGBoost's .json or .ubj, or .joblib.")
    try:
        if pickled:
            return joblib.load(path)
        return load_skops(path, allow_pickle) if suffixes[-1] == ".skops" else _load_xgboost(path)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot load the model in {path.name}: {str(error).splitlines()[0]}") from error


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "predict", "get_params")):
        raise InputError(
            f"The model must be a scikit-learn-compatible estimator, with fit, predict and get_params; got "
            f"{type(estimator).__name__}. To audit another kind, give its predictions as scores."
        )
    if any(compat.is_frozen(part) for part in _parts(estimator)):
        raise InputError(
            "The model holds a FrozenEstimator, which cannot be refitted and may have seen these rows. "
            "Pass the estimator inside it, or audit its predictions on unseen rows as scores."
        )


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except AttributeError:  # An estimator without scikit-learn's tags.
        return any(name.endswith("_") for name in vars(estimator))
    return True


def _identity(estimator: Any) -> str | None:
    """A hash of an estimator that is made of known libraries' code alone."""
    used: set[str] = set()

    class Witness(pickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            owner = part if isinstance(part, type | types.FunctionType) else type(part)
            used.add(owner.__module__.partition(".")[0])
            return NotImplemented

    stream = io.BytesIO()
    try:
        Witness(stream).dump(estimator)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    if not used <= LIBRARIES | set(sys.stdlib_module_names) - {"__main__"}:
        return None
    versions = [(name, sys.modules[name].__version__) for name in sorted(used & LIBRARIES)]
    return digest(hashlib.sha256(stream.getvalue()).hexdigest(), versions)


def model_name(estimator: Any) -> str:
    if is_search(estimator):
        return f"{type(estimator).__name__} of {model_name(estimator.estimator)}"
    prefix, final = final_step(estimator)
    return type(final).__name__ + (" pipeline" if prefix else "")


def own_parameters(estimator: Any) -> dict[str, Parameter]:
    """The predictor's plain settings that are not its defaults. Text that could be a path is left out."""
    final = final_step(estimator)[1]
    try:
        defaults = type(final)().get_params(deep=False)
    except TypeError:
        defaults = {}
    return {
        name: value
        for name, value in final.get_params(deep=False).items()
        if type(value) in (bool, int, float, str)
        and value != defaults.get(name)
        and value == value
        and abs(0 if isinstance(value, str) else value) != float("inf")
        and not set(str(value)) & {"/", "\\"}
    }


def input_adapters(estimator: Any, dataset: Dataset, inputs: tuple[str, ...], arrays: bool) -> list[Supplied]:
    """The estimator with the table as given, and then with more and more help."""
    blank = clone(estimator)
    tuned = blank.estimator if is_search(blank) else blank
    prefix, final = final_step(tuned)
    known = tuned.get_params()
    space = {}
    for name, span in (dataset.study.tuning.space or space_of(type(final).__name__)).items():
        if name not in known and prefix + name not in known:
            raise InputError(f"The model has no parameter {name!r}, named by tuning.space. {suggest(name, known)}")
        space[prefix + name if prefix + name in known else name] = span
    recipe = Supplied(
        name=model_name(estimator),
        estimator=blank,
        identity=_identity(blank),
        inputs=inputs,
        arrays=arrays,
        seed=dataset.study.seed,
        space=space,
    )
    forms: list[Form] = ["given"]
    if any(dataset.table.columns[name].categorical for name in inputs) and not arrays:
        forms.append("categories")
    # Encoding moves the columns, and a model that picks some would then pick the wrong ones.
    if not any(isinstance(part, ColumnTransformer) for part in _parts(blank)):
        forms.append("encoded")
    labellings = (False, True) if dataset.table.task.classifies else (False,)
    return [replace(recipe, form=form, coded_labels=coded) for form in forms for coded in labellings]


def as_fitted(recipe: Supplied, estimator: Any) -> Supplied:
    if recipe.form == "encoded":
        raise InputError(
            "The fitted model cannot take the table's columns as they are. Give a Pipeline that includes its "
            "preparation, or tables that are already prepared."
        )
    return replace(recipe, estimator=estimator, identity=None, fitted=True)
