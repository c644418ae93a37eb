"""A cheaper model of the same family: fewer trees, which in a boosted model each take a larger step."""

from dataclasses import replace
from typing import Any

from auditkit.models.anatomy import final_step, is_search
from auditkit.models.recipe import Recipe
from auditkit.models.supplied import Supplied
from auditkit.models.work import described

LARGEST_RATE = 0.25
FEWEST_TREES = 30
LEAST_SAVING = 1.5
USUAL_TREES = 100
FAMILIES = {
    # The setting that counts the trees, and the learning rate if none is given. A forest has no rate.
    "XGBRF": ("n_estimators", None),
    "XGB": ("n_estimators", 0.3),
    "LGBM": ("n_estimators", 0.1),
    "HistGradientBoosting": ("max_iter", 0.1),
    "GradientBoosting": ("n_estimators", 0.1),
    "Forest": ("n_estimators", None),
}
OVERRULING = ("eta", "num_iterations", "num_boost_round", "early_stopping_rounds", "early_stopping_round", "callbacks")
"""Settings beside which the number of trees and the rate are not what they seem."""


def _fewer_trees(family: str, settings: dict[str, Any]) -> dict[str, Any]:
    known = next((entry for name, entry in FAMILIES.items() if name in family), None)
    booster = settings.get("booster") or settings.get("boosting_type") or "gbtree"
    if known is None or booster not in ("gbtree", "gbdt") or any(settings.get(name) for name in OVERRULING):
        return {}
    count, usual_rate = known
    trees = settings.get(count) or USUAL_TREES
    fewer = FEWEST_TREES
    changes = {}
    if usual_rate is not None:
        distance = trees * (settings.get("learning_rate") or usual_rate)
        fewer = max(round(distance / LARGEST_RATE), FEWEST_TREES)
        changes["learning_rate"] = distance / fewer
    return {**changes, count: fewer} if trees >= LEAST_SAVING * fewer else {}


def lighter(recipe: Recipe) -> Recipe:
    """The recipe itself, where its family has no such model or little would be saved."""
    prefix = ""
    if isinstance(recipe, Supplied):
        if any(map(is_search, (recipe.estimator, *recipe.estimator.get_params().values()))):
            return recipe
        prefix = final_step(recipe.estimator)[0]
    changes = {prefix + name: value for name, value in _fewer_trees(*described(recipe)).items()}
    return replace(recipe, params={**recipe.params, **changes}) if changes else recipe
