"""Search spaces of the known families."""

from typing import Any

from auditkit.models.anatomy import LIBRARIES
from auditkit.study.blocks import Range


def _log(low: float, high: float, integer: bool = False) -> Range:
    return Range(low=low, high=high, log=True, integer=integer)


def _even(low: float, high: float, integer: bool = False) -> Range:
    return Range(low=low, high=high, integer=integer)


_RATE = _log(0.04, 0.3)
_TREES = _log(40, 400, integer=True)
_FOREST = {"min_samples_leaf": _log(1, 40, integer=True), "max_features": _log(0.05, 0.6)}
_PENALTY = {"alpha": _log(1e-4, 1e3)}

SPACES: dict[str, dict[str, Range]] = {
    "XGBRF": {"max_depth": _even(2, 12, integer=True), "colsample_bynode": _even(0.2, 1)},
    "XGB": {
        "max_depth": _even(1, 8, integer=True),
        "learning_rate": _RATE,
        "n_estimators": _TREES,
        "min_child_weight": _log(0.5, 40),
        "subsample": _even(0.6, 1),
        "colsample_bytree": _even(0.4, 1),
        "reg_lambda": _log(0.1, 50),
    },
    "LGBM": {
        "num_leaves": _log(2, 96, integer=True),
        "learning_rate": _RATE,
        "n_estimators": _TREES,
        "min_child_samples": _log(5, 100, integer=True),
        "colsample_bytree": _even(0.4, 1),
        "reg_lambda": _log(0.1, 50),
    },
    "CatBoost": {"depth": _even(2, 8, integer=True), "learning_rate": _log(0.01, 0.3), "l2_leaf_reg": _log(0.5, 30)},
    "HistGradientBoosting": {
        "max_leaf_nodes": _log(2, 64, integer=True),
        "learning_rate": _RATE,
        "min_samples_leaf": _log(5, 100, integer=True),
        "l2_regularization": _log(0.1, 50),
    },
    "GradientBoosting": {
        "max_depth": _even(1, 6, integer=True),
        "learning_rate": _RATE,
        "min_samples_leaf": _log(1, 60, integer=True),
        "subsample": _even(0.5, 1),
    },
    "RandomForest": _FOREST,
    "ExtraTrees": _FOREST,
    "BalancedRandomForest": _FOREST,
    "DecisionTree": {"max_depth": _even(2, 16, integer=True), "min_samples_leaf": _log(1, 100, integer=True)},
    "LogisticRegression": {"C": _log(1e-3, 1e2)},
    "LinearSV": {"C": _log(1e-3, 1e2)},
    "SV": {"C": _log(1e-1, 1e2), "gamma": _log(1e-4, 1)},
    "Ridge": _PENALTY,
    "Lasso": _PENALTY,
    "ElasticNet": {**_PENALTY, "l1_ratio": _even(0.05, 0.95)},
    "KNeighbors": {
        "n_neighbors": _log(1, 60, integer=True),
        "weights": Range(choices=("uniform", "distance")),
    },
    "MLP": {"alpha": _log(1e-5, 10), "learning_rate_init": _log(3e-4, 3e-2)},
}
"""By the start of the name of a library's class."""

ALIASES = {
    "depth": ("max_depth",),
    "learning_rate": ("eta",),
    "l2_leaf_reg": ("reg_lambda",),
    "reg_lambda": ("lambda_l2", "lambda"),
    "n_estimators": ("num_iterations", "num_boost_round"),
    "min_child_samples": ("min_data_in_leaf",),
    "colsample_bytree": ("feature_fraction",),
}
"""Other names of a boosted model's parameters. One that the user has set would override the usual name."""


def space_of(class_name: str) -> dict[str, Range]:
    """Empty for an unknown family, and for estimators such as RidgeCV that tune themselves."""
    if class_name.endswith("CV"):
        return {}
    return next((space for start, space in SPACES.items() if class_name.startswith(start)), {})


def space_for(estimator: Any) -> dict[str, Range]:
    """The space of the nearest library class that the estimator inherits from, whatever its own class is called."""
    classes = [kind for kind in type(estimator).__mro__ if kind.__module__.partition(".")[0] in LIBRARIES]
    if not classes:
        return {}
    params = estimator.get_params(deep=False)
    space = {}
    for usual, span in space_of(classes[0].__name__).items():
        name = next((alias for alias in ALIASES.get(usual, ()) if alias in params), usual)
        # CatBoost lists only the parameters that were set.
        if name in params or classes[0].__name__.startswith("CatBoost"):
            space[name] = span
    return space
