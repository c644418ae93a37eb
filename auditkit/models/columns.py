"""Which columns the user's model reads, and the types that a fitted one knows them by."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.utils import _safe_indexing

from auditkit import compat
from auditkit.models.anatomy import fitted_layers, held_by, is_pipeline, layers, library_of, unwrap


def _first_step(estimator: Any) -> Any:
    """What the table is handed to."""
    for _, layer in layers(fitted_layers(estimator)[1] if hasattr(estimator, "best_estimator_") else estimator):
        if is_pipeline(layer) and len(layer.steps) > 1:
            return _first_step(layer.steps[0][1])
    return estimator


def fitted_names(estimator: Any) -> tuple[str, ...]:
    """The columns that a fitted model was given; empty if it had an array, or does not say."""
    first = _first_step(estimator)
    if library_of(first) == "catboost":
        names = first.feature_names_ or ()
    else:
        names = getattr(estimator, "feature_names_in_", getattr(first, "feature_names_in_", ()))
    found = tuple(str(name) for name in names)
    # LightGBM and CatBoost make up names for an array's columns.
    made_up = all(name in (str(place), f"Column_{place}") for place, name in enumerate(found))
    return () if made_up and library_of(first) in ("lightgbm", "catboost") else found


def fitted_width(estimator: Any) -> int | None:
    if library_of(estimator) == "catboost":
        return len(estimator.feature_names_ or ()) or None
    return getattr(estimator, "n_features_in_", None)


def _selections(estimator: Any) -> list[Any] | None:
    """How a leading ColumnTransformer picks the columns that it keeps; None if there is none."""
    first = _first_step(estimator)
    if not isinstance(first, ColumnTransformer):
        return None
    return [picked for name, step, picked in first.transformers if not (isinstance(step, str) and step == "drop")]


def picked_by_name(estimator: Any) -> set[str]:
    """The columns that a leading ColumnTransformer names, and so must be given."""
    first = _first_step(estimator)
    selections = [picked for *_, picked in first.transformers] if isinstance(first, ColumnTransformer) else []
    lists = [np.ravel(picked).tolist() for picked in selections if not callable(picked)]
    return {name for names in lists for name in names if isinstance(name, str)}


def picks_by_place(estimator: Any) -> bool:
    lists = [np.ravel(picked).tolist() for picked in _selections(estimator) or () if not callable(picked)]
    return any(not isinstance(name, str) for names in lists for name in names)


def never_read(estimator: Any, frame: pd.DataFrame) -> set[Any]:
    """The columns of `frame` that a leading ColumnTransformer drops."""
    first = _first_step(estimator)
    if not isinstance(first, ColumnTransformer):
        return set()
    kept: set[Any] = set()
    dropped: set[Any] = set()
    for name, step, picked in getattr(first, "transformers_", first.transformers):
        if name != "remainder":
            chosen = pd.DataFrame(_safe_indexing(frame, picked(frame) if callable(picked) else picked, axis=1))
            (dropped if isinstance(step, str) and step == "drop" else kept).update(chosen.columns)
    drops_the_rest = isinstance(first.remainder, str) and first.remainder == "drop"
    return (set(frame.columns) if drops_the_rest else dropped) - kept


def _lightgbm_categories(model: Any, names: tuple[str, ...]) -> dict[str, list[Any]]:
    booster = model.booster_
    places = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or ()
    levels = booster.pandas_categorical or ()
    return {names[place]: own for place, own in zip(places, levels, strict=True)} if len(places) == len(levels) else {}


def pandas_categories(fitted: Any, names: tuple[str, ...]) -> dict[str, list[Any]]:
    """The columns that a boosted model had as pandas categories, with their levels where it keeps them."""
    transformers, final = unwrap(fitted)
    if transformers:
        return {}
    if library_of(final) == "lightgbm":
        return _lightgbm_categories(final, names)
    if library_of(final) == "xgboost":
        booster = final.get_booster()
        levels = compat.xgboost_categories(booster)
        kinds = booster.feature_types or ()
        return {name: levels.get(name, []) for name, kind in zip(names, kinds, strict=False) if kind == "c"}
    flags = getattr(final, "is_categorical_", None)
    return {} if flags is None else {name: [] for name, flag in zip(names, flags, strict=True) if flag}


def encoder_levels(fitted: Any, names: tuple[str, ...]) -> dict[str, list[Any]]:
    """The levels that the encoders inside a fitted model know for each column.

    An encoder behind an imputer has no names of its own, and takes those of the pipeline around it.
    """
    names = tuple(getattr(fitted, "feature_names_in_", names))
    categories = getattr(fitted, "categories_", ())
    if len(categories) == len(names):
        return {str(name): np.asarray(levels).tolist() for name, levels in zip(names, categories, strict=True)}
    # Behind a ColumnTransformer the columns are in another order.
    reordered = is_pipeline(fitted) and any(isinstance(step, ColumnTransformer) for _, step in fitted.steps)
    found: dict[str, list[Any]] = {}
    for part in held_by(fitted):
        found |= encoder_levels(part, () if reordered or isinstance(fitted, ColumnTransformer) else names)
    return found
