"""XGBoost's own files and boosters, which keep the trees but few of the settings that grew them."""

import json
from typing import Any

import numpy as np
import xgboost

OBJECTIVE_SETTINGS = ("scale_pos_weight", "tweedie_variance_power", "quantile_alpha", "huber_slope")
SETTINGS_INFERRED = "settings_inferred_"
"""Marks an estimator whose depth and learning rate were read off its trees."""


def _depth(tree: dict[str, Any]) -> int:
    depths = [0] * len(tree["left_children"])
    for node, children in enumerate(zip(tree["left_children"], tree["right_children"], strict=True)):
        for child in children:
            if child > 0:
                depths[child] = depths[node] + 1
    return max(depths)


def _learning_rates(tree: dict[str, Any]) -> list[float]:
    """A node's gradient is the sum of its two leaves', and only a leaf's weight is shrunk by the learning rate."""
    left = tree["left_children"]
    # With the default penalty of 1 on a leaf's weight.
    hessians = np.array(tree["sum_hessian"]) + 1
    shrunk = np.array(tree["split_conditions"]) * hessians
    rates = []
    for node, (first, second) in enumerate(zip(left, tree["right_children"], strict=True)):
        if first > 0 and left[first] < 0 and left[second] < 0 and tree["base_weights"][node]:
            rates.append((shrunk[first] + shrunk[second]) / (tree["base_weights"][node] * hessians[node]))
    return rates


def _settings(booster: xgboost.Booster, learner: dict[str, Any]) -> dict[str, Any]:
    """What its clones need in order to grow trees like its own."""
    settings: dict[str, Any] = {"n_estimators": booster.num_boosted_rounds(), "base_score": None}
    model = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])["model"]
    trees = [tree for tree in model.get("trees", ()) if int(tree["tree_param"]["size_leaf_vector"]) <= 1]
    if not trees:
        return settings
    settings["max_depth"] = max(*map(_depth, trees), 1)
    side_by_side = int(model["gbtree_model_param"]["num_parallel_tree"])
    if rates := [rate for tree in trees for rate in _learning_rates(tree)]:
        settings["learning_rate"] = float(f"{np.clip(np.median(rates) * side_by_side, 0.001, 1):.2g}")
    if side_by_side > 1:
        # Without sampling, the trees of a forest would all be one tree. These are XGBoost's defaults for a forest.
        settings |= {"num_parallel_tree": side_by_side, "subsample": 0.8, "colsample_bynode": 0.8}
    return settings


def _objective_settings(objective: dict[str, Any]) -> dict[str, Any]:
    found = {name: value for part in objective.values() if isinstance(part, dict) for name, value in part.items()}
    return {name: json.loads(found[name]) for name in OBJECTIVE_SETTINGS if name in found}


def _classifies(learner: dict[str, Any], two_classes: bool) -> bool:
    objective = learner["objective"]["name"]
    if objective == "reg:logistic":
        # It gives the chance of an outcome, or predicts a share.
        return two_classes
    return bool(objective.startswith(("binary", "multi")))


def as_estimator(model: Any, two_classes: bool) -> Any:
    """A bare booster in the scikit-learn estimator that suits its objective. Any other model is left as it is."""
    if not isinstance(model, xgboost.Booster):
        return model
    booster = model.copy()
    # The estimator that saved it may have been of another class.
    booster.set_attr(scikit_learn=None)
    saved = booster.save_raw("json")
    learner = json.loads(saved)["learner"]
    estimator: Any = xgboost.XGBClassifier() if _classifies(learner, two_classes) else xgboost.XGBRegressor()
    estimator.load_model(saved)
    # `set_params` would pass these on to the booster, and change its intercept.
    estimator.__dict__.update(_settings(booster, learner), enable_categorical=True, feature_types=None)
    estimator.kwargs = _objective_settings(learner["objective"])
    setattr(estimator, SETTINGS_INFERRED, True)
    return estimator
