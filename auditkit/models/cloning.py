"""Copies of the user's estimator that fit the same way every time, on one thread."""

import copy
from typing import Any

from sklearn.base import clone

from auditkit.models.anatomy import held_by, is_estimator, is_pipeline, is_search, layers, library_of, parts

CATBOOST_SEEDS = ("random_state", "random_seed")
CATBOOST_LOGGING = ("verbose", "silent", "logging_level", "verbose_eval")


def _blank_catboost(estimator: Any) -> Any:
    """scikit-learn cannot clone CatBoost with lists among its parameters, nor see those given to `fit`."""
    params = {name: value for name, value in estimator.get_params().items() if name not in CATBOOST_LOGGING}
    if estimator.is_fitted() and (places := estimator.get_cat_feature_indices()):
        params.setdefault("cat_features", places)
    return type(estimator)(**{**params, "verbose": False, "allow_writing_files": False, "thread_count": 1})


def blank(estimator: Any) -> Any:
    """An unfitted copy."""
    if library_of(estimator) == "catboost":
        return _blank_catboost(estimator)
    if is_pipeline(estimator) and any(library_of(part) == "catboost" for part in parts(estimator)):
        pipeline = copy.copy(estimator)
        pipeline.steps = [(name, blank(step) if is_estimator(step) else step) for name, step in estimator.steps]
        return pipeline
    return clone(estimator)


def without_searches(estimator: Any) -> Any:
    """An unfitted copy in which each search gives way to what it searches. Other wrappers stay."""
    bare = blank(estimator)
    for prefix, layer in reversed(layers(bare)):
        if is_search(layer):
            bare = bare.set_params(**{prefix.removesuffix("__"): layer.estimator}) if prefix else layer.estimator
    return bare


def _settings_to_fix(part: Any, seed: int, reseed: bool) -> dict[str, Any]:
    params = part.get_params(deep=False)
    library = library_of(part)
    if library == "catboost":
        # Its unset seed is 0, so it fits alike every time.
        name = next((name for name in CATBOOST_SEEDS if name in params), "random_seed")
        return {"allow_writing_files": False, "thread_count": 1, **({name: seed} if reseed else {})}
    settings: dict[str, Any] = {}
    # Left unset, the seeds of XGBoost and LightGBM are fixed ones too.
    is_random = params.get("random_state", 0) is None and library not in ("xgboost", "lightgbm")
    if is_random or (reseed and "random_state" in params):
        settings["random_state"] = seed
    # XGBoost and LightGBM take every core unless told not to, and the engine already keeps the cores busy.
    if params.get("n_jobs") is not None or library in ("xgboost", "lightgbm"):
        settings["n_jobs"] = 1
    return settings


def make_repeatable(estimator: Any, seed: int, *, reseed: bool) -> None:
    """Seed what the user left to chance or, with `reseed`, everything."""
    for part in parts(estimator):
        if settings := _settings_to_fix(part, seed, reseed):
            part.set_params(**settings)
        splitter = getattr(part, "cv", None)
        if getattr(splitter, "shuffle", True) and getattr(splitter, "random_state", 0) is None:
            part.cv.random_state = seed


def fitted_copy(estimator: Any) -> Any:
    """A copy with its fit. It predicts on one thread, since a forest's threads add up in any order."""
    copied = copy.deepcopy(estimator)
    pending = [copied]
    while pending:
        part = pending.pop()
        if library_of(part) in ("sklearn", "imblearn") and vars(part).get("n_jobs") is not None:
            part.n_jobs = 1
        pending.extend(held_by(part))
    return copied
