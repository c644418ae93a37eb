"""How sample weights reach the predictor inside the user's estimator."""

from typing import Any, Literal

import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor
from sklearn.feature_selection import RFE
from sklearn.metrics import check_scoring
from sklearn.utils.validation import has_fit_parameter

from auditkit.models.anatomy import final_step, is_pipeline, is_search, layers, parts

Weighting = Literal["keyword", "routed", "none"]
"""By an argument of `fit`; by scikit-learn's metadata routing, the only way through some wrappers; or not at all."""
COMMITTEES = (VotingClassifier, VotingRegressor, StackingClassifier, StackingRegressor)


def weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` that takes the weights without metadata routing, if there is one."""
    if is_pipeline(estimator):
        name, last = estimator.steps[-1]
        inner = weight_keyword(last)
        # Weights cannot follow rows through a sampler.
        has_sampler = any(hasattr(step, "fit_resample") for _, step in estimator.steps)
        return None if inner is None or has_sampler else f"{name}__{inner}"
    if is_search(estimator) or type(estimator) is RFE:
        return weight_keyword(estimator.estimator)
    if isinstance(estimator, TransformedTargetRegressor):
        return "sample_weight" if estimator.regressor is None else weight_keyword(estimator.regressor)
    if isinstance(estimator, COMMITTEES):
        members = [member for _, member in estimator.estimators if member != "drop"]
        return "sample_weight" if all(weight_keyword(member) == "sample_weight" for member in members) else None
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def weightings(estimator: Any) -> list[Weighting]:
    """The ways to try, in order."""
    if weight_keyword(estimator) and not sklearn.get_config()["enable_metadata_routing"]:
        return ["keyword"]
    final = final_step(estimator)[1]
    if isinstance(final, COMMITTEES) or has_fit_parameter(final, "sample_weight"):
        return ["routed", "none"]
    return ["none"]


def weighs_calibrator_alone(estimator: Any) -> bool:
    """CalibratedClassifierCV takes weights, and without routing keeps them from a Pipeline inside it."""
    calibrated = [layer for _, layer in layers(estimator) if isinstance(layer, CalibratedClassifierCV)]
    inside = [layer.estimator for layer in calibrated if layer.estimator is not None]
    return not all(has_fit_parameter(inner, "sample_weight") for inner in inside)


def _is_unsaid(consumer: Any, method: str) -> bool:
    requests = getattr(consumer.get_metadata_routing(), method, None)
    return requests is None or requests.requests.get("sample_weight") is None


def request_weights(estimator: Any) -> None:
    """Have the predictors and scorers ask for the weights, where the user has not said. Routing must be on."""
    for part in parts(estimator):
        if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight") and _is_unsaid(part, "fit"):
            part.set_fit_request(sample_weight=not hasattr(part, "transform"))
        if isinstance(getattr(part, "scoring", None), str) and hasattr(part, "estimator"):
            part.scoring = check_scoring(part.estimator, part.scoring).set_score_request(sample_weight=True)
        if hasattr(part, "set_score_request") and _is_unsaid(part, "score"):
            part.set_score_request(sample_weight=True)
