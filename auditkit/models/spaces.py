"""Search spaces of the known families, by the start of the estimator's class name."""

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


def space_of(class_name: str) -> dict[str, Range]:
    """Empty for an unknown family, and for estimators such as RidgeCV that tune themselves."""
    if class_name.endswith("CV"):
        return {}
    return next((space for start, space in SPACES.items() if class_name.startswith(start)), {})
