"""Load a skops file, trusting only what cannot run code of the file's choosing.

A name's prefix proves nothing: scikit-learn has functions that run Python, fetch files and load pickles. So each name
is looked up, and trusted for what it is.
"""

import dataclasses
import importlib
import inspect
import io
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator

from auditkit.errors import InputError
from auditkit.models.recipe import Model

LIBRARIES = ("sklearn.", "imblearn.", "xgboost.sklearn.", "lightgbm.sklearn.")
NEVER_IMPORTED = re.compile(r"test|mock|__|estimator_checks|externals|experimental|_build_utils")
"""To import a module is to run it."""
PARTS = {
    # What estimators are given or hold, by the name of a base class.
    "BaseCrossValidator",
    "BaseShuffleSplit",
    "_RepeatedSplits",
    "_BaseScorer",
    "_MultimetricScorer",
    "_PassthroughScorer",
    "Kernel",
    "BaseLoss",
    "BaseLink",
    "Interval",
    "CyLossFunction",
    "CyHalfMultinomialLoss",
    "LossFunction",
    "BaseOptimizer",
    "Tree",
    "TreePredictor",
    "KDTree",
    "BallTree",
    "DistanceMetric",
    "Bunch",
    "MetadataRequest",
    "MethodMetadataRequest",
    "make_column_selector",
    "_RemainderColsList",
    "_CalibratedClassifier",
    "_BisectingTree",
    "_CFNode",
    "_CFSubcluster",
}
ARITHMETIC = ("sklearn.metrics.", "sklearn.feature_selection.", "sklearn.preprocessing.", "imblearn.metrics.")
"""Their public functions take arrays and give arrays."""
PLAIN = {
    "builtins.object",
    "collections.OrderedDict",
    "collections.defaultdict",
    "functools.partial",  # The function inside is judged by itself.
    "lightgbm.basic.Booster",
    "numpy.dtype",
    "numpy.mean",
    "numpy.number",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "scipy.interpolate._bsplines.BSpline",
    "scipy.interpolate._interpolate.interp1d",
    "sklearn.cluster._kmeans._kmeans_single_elkan",
    "sklearn.cluster._kmeans._kmeans_single_lloyd",
    "sklearn.utils.validation.check_array",
    "xgboost.callback.EarlyStopping",
    "xgboost.core.Booster",
}


def _defined(name: str) -> Any:
    """What a module itself defines under this name, as against what it imports. None if there is no such thing."""
    module, _, attribute = name.rpartition(".")
    if NEVER_IMPORTED.search(module):
        return None
    try:
        found = vars(importlib.import_module(module)).get(attribute)
    except ImportError:
        return None
    return found if getattr(found, "__module__", None) == module else None


def _is_harmless(name: str, also: tuple[str, ...]) -> bool:
    if name in PLAIN or name in also:
        return True
    own = name.startswith(tuple(package for package in also if package.endswith(".")))
    found = _defined(name) if own or name.startswith(LIBRARIES) else None
    if inspect.isfunction(found):
        return name.startswith(ARITHMETIC) and not found.__name__.startswith("_")
    if not inspect.isclass(found):
        return False
    if own:
        return issubclass(found, BaseEstimator | Model) or dataclasses.is_dataclass(found)
    return issubclass(found, BaseEstimator) or any(base.__name__ in PARTS for base in found.__mro__)


def _names_a_cache(estimator: Any) -> bool:
    """A Pipeline with `memory` unpickles what it finds in that folder. A search can set it, too."""
    settings = vars(estimator)
    searched = repr([settings.get("param_grid"), settings.get("param_distributions")])
    return settings.get("memory") is not None or re.search(r"memory['\"]\)?:", searched) is not None


def _estimators_in(loaded: Any) -> list[Any]:
    found = []

    class Walker(pickle.Pickler):
        def persistent_id(self, part: Any) -> None:
            if isinstance(part, BaseEstimator):
                found.append(part)

    Walker(io.BytesIO()).dump(loaded)
    return found


def _untrusted(path: Path, what: str) -> InputError:
    return InputError(f"{path.name} uses {what}, which could run any code. If you trust it, add --allow-pickle.")


def load_skops(path: Path, trust: bool, also: tuple[str, ...] = ()) -> Any:
    """`also` names further classes to trust, or with a final dot the models and records of a package of ours."""
    import skops.io  # Slow to import.

    if not zipfile.is_zipfile(path):
        raise InputError(f"{path.name} is not a skops file, or is damaged. Save it again.")
    unknown = skops.io.get_untrusted_types(file=path)
    if trust:
        return skops.io.load(path, trusted=unknown)
    if foreign := [name for name in unknown if not _is_harmless(name, also)]:
        raise _untrusted(path, ", ".join(foreign[:5]))
    loaded = skops.io.load(path, trusted=unknown)
    if any(map(_names_a_cache, _estimators_in(loaded))):
        raise _untrusted(path, "a folder of pickles (memory=)")
    return loaded
