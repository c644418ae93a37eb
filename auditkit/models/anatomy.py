"""Look inside pipelines, searches and wrappers."""

from collections.abc import Iterator
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

THRESHOLDS = (FixedThresholdClassifier, TunedThresholdClassifierCV)
WRAPPERS = (*THRESHOLDS, CalibratedClassifierCV, OneVsRestClassifier, OneVsOneClassifier)
SEARCH_SPACES = ("param_grid", "param_distributions", "search_spaces")
LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost")


def library_of(estimator: Any) -> str | None:
    """The known library that its class, or the nearest class that it inherits from, belongs to."""
    roots = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    return next((root for root in roots if root in LIBRARIES), None)


def is_estimator(thing: Any) -> bool:
    return hasattr(thing, "get_params") and not isinstance(thing, type)


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "estimator") and any(hasattr(estimator, name) for name in SEARCH_SPACES)


def is_pipeline(estimator: Any) -> bool:
    return hasattr(estimator, "named_steps")


def parts(estimator: Any) -> list[Any]:
    """The estimator and all those that it is built from."""
    return [estimator, *filter(is_estimator, estimator.get_params().values())]


def held_by(estimator: Any) -> Iterator[Any]:
    """The estimators among its attributes, where the fitted copies of its parts are."""
    pending = list(vars(estimator).values())
    while pending:
        value = pending.pop()
        if isinstance(value, list | tuple):
            pending.extend(value)
        elif is_estimator(value) or hasattr(value, "calibrators"):
            yield value


def _inner(estimator: Any) -> tuple[str, Any]:
    """The parameter that holds the next estimator on the way to the predictor; None at the end."""
    if is_pipeline(estimator):
        name, last = estimator.steps[-1]
        return name, last
    if isinstance(estimator, TransformedTargetRegressor):
        return "regressor", estimator.regressor
    if is_search(estimator) or isinstance(estimator, WRAPPERS):
        return "estimator", estimator.estimator
    return "", None


def layers(estimator: Any) -> list[tuple[str, Any]]:
    """Each pipeline, search and wrapper from the outside in, then the predictor, with its parameters' prefix."""
    name, inner = _inner(estimator)
    below = layers(inner) if is_estimator(inner) else []
    return [("", estimator), *((f"{name}__{prefix}", layer) for prefix, layer in below)]


def final_step(estimator: Any) -> tuple[str, Any]:
    return layers(estimator)[-1]


def fitted_layers(estimator: Any) -> list[Any]:
    """The same for a fitted estimator, as far in as its scores are those of one predictor."""
    if is_pipeline(estimator):
        return [estimator, *fitted_layers(estimator.steps[-1][1])]
    if hasattr(estimator, "best_estimator_"):
        return [estimator, *fitted_layers(estimator.best_estimator_)]
    if isinstance(estimator, THRESHOLDS):
        return [estimator, *fitted_layers(getattr(estimator, "estimator_", estimator.estimator))]
    return [estimator]


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """A fitted estimator's transformers, in order, and the predictor at their end."""
    found = fitted_layers(estimator)
    steps = [step for layer in found if is_pipeline(layer) for _, step in layer.steps[:-1]]
    return [step for step in steps if hasattr(step, "transform")], found[-1]


def transform(transformers: list[Any], matrix: Any) -> Any:
    for transformer in transformers:
        matrix = transformer.transform(matrix)
    return matrix


def resamples(estimator: Any) -> bool:
    return any(hasattr(part, "sampling_strategy") or hasattr(part, "fit_resample") for part in parts(estimator))


def weighs_classes(params: dict[str, Any]) -> bool:
    neutral = {
        "class_weight": (None,),
        "class_weights": (None,),
        "auto_class_weights": (None, "None"),
        "scale_pos_weight": (None, 1),
        "is_unbalance": (None, False),
    }
    settings = ((key.rpartition("__")[2], value) for key, value in params.items())
    return any(value not in neutral[name] for name, value in settings if name in neutral)
