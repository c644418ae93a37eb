"""Early stopping in the user's boosted model, which needs rows that `fit(X, y)` does not give it."""

from typing import Any

from auditkit.models.anatomy import final_step, is_pipeline, is_search, layers, library_of, parts, transform, unwrap
from auditkit.models.cloning import blank, without_searches

STOPPING_SHARE = 0.2
PATIENCE = ("early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change", "od_wait", "od_type")
ROUNDS = ("n_estimators", "iterations", "num_boost_round", "num_iterations", "num_trees")
BOOSTERS = ("xgboost", "lightgbm", "catboost")


def _stopping_settings(predictor: Any) -> list[str]:
    if library_of(predictor) not in BOOSTERS:
        return []
    params = predictor.get_params()
    found = [name for name in (*PATIENCE, "use_best_model") if params.get(name)]
    if any(type(callback).__name__ == "EarlyStopping" for callback in params.get("callbacks") or ()):
        found.append("callbacks")
    return found


def stops_early(estimator: Any) -> bool:
    """Whether it asks for rows to stop on, and has only pipelines and searches around it, which pass them on."""
    *outer, (_, final) = layers(estimator)
    return bool(_stopping_settings(final)) and all(is_pipeline(layer) or is_search(layer) for _, layer in outer)


def cannot_stop(estimator: Any) -> bool:
    """Whether a part needs rows to stop on that cannot reach it. CatBoost does without them."""
    reached = final_step(estimator)[1] if stops_early(estimator) else None
    needy = [part for part in parts(estimator) if _stopping_settings(part) and library_of(part) != "catboost"]
    return any(part is not reached for part in needy)


def best_rounds(fitted: Any) -> int | None:
    """The number of rounds at which a fitted model stopped; None if it was not stopped early."""
    final = unwrap(fitted)[1]
    library = library_of(final)
    if library == "xgboost" and hasattr(final, "best_iteration"):
        return int(final.best_iteration) + 1
    if library == "lightgbm" and final.best_iteration_:
        return int(final.best_iteration_)
    if library == "catboost" and final.get_best_iteration() is not None:
        return int(final.tree_count_)
    return None


def with_rounds(estimator: Any, rounds: int) -> Any:
    """An unfitted copy that grows so many rounds, and does not stop early."""
    copied = blank(estimator)
    prefix, final = final_step(copied)
    params = final.get_params()
    count = {name: rounds for name in ROUNDS if name in params} or {"n_estimators": rounds}
    stopping = _stopping_settings(final)
    if library_of(final) != "catboost":
        final.set_params(**count, **dict.fromkeys(stopping))
        return copied
    # CatBoost's parameters cannot be unset.
    fixed = type(final)(**{name: value for name, value in (params | count).items() if name not in stopping})
    return copied.set_params(**{prefix.removesuffix("__"): fixed}) if prefix else fixed


def stopping_arguments(estimator: Any, growing: tuple[Any, Any], watched: tuple[Any, Any]) -> dict[str, Any]:
    """Arguments of `fit` that give the predictor the watched rows, prepared as the growing rows will be."""
    # A search hands the arguments of its fit on as they are.
    estimator = without_searches(estimator)
    prefix, final = final_step(estimator)
    X, y = watched
    if prefix:
        transformers = unwrap(with_rounds(estimator, 1).fit(*growing))[0]
        X = transform(transformers, X)
    arguments: dict[str, Any] = {f"{prefix}eval_set": [(X, y)]}
    if library_of(final) == "xgboost":
        arguments[f"{prefix}verbose"] = False
    return arguments
