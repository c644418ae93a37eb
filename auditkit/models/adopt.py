"""Take in the user's model: check it, name it, and list the ways in which it might take the table."""

import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from auditkit import compat
from auditkit.data.dataset import Dataset
from auditkit.errors import InputError, suggest
from auditkit.models import cloning, stopping
from auditkit.models.anatomy import final_step, is_pipeline, layers, library_of, parts
from auditkit.models.feed import Feed
from auditkit.models.identity import identity_of
from auditkit.models.spaces import space_for
from auditkit.models.supplied import Supplied
from auditkit.models.weighting import Weighting, weightings
from auditkit.results.records import Parameter
from auditkit.study.blocks import Range

METHODS = ("fit", "predict", "get_params")
DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def _keeps_its_fit(part: Any) -> bool:
    params = part.get_params(deep=False)
    return compat.is_frozen(part) or params.get("prefit") is True or str(params.get("cv")) == "prefit"


def check_estimator(estimator: Any) -> None:
    # Some estimators show `predict` only once they are fitted, so the class is asked too.
    has_methods = all(hasattr(type(estimator), name) or hasattr(estimator, name) for name in METHODS)
    if isinstance(estimator, type) or not has_methods:
        raise InputError(
            f"The model must be a scikit-learn-compatible estimator, with fit, predict and get_params; got "
            f"{type(estimator).__name__}. To audit another kind, give its predictions as scores."
        )
    if hasattr(final_step(estimator)[1], "fit_predict"):
        raise InputError(
            f"{model_name(estimator)} finds clusters or outliers, and does not learn the target. "
            "To judge it against the target, give its output as scores."
        )
    if any(_keeps_its_fit(part) for part in parts(estimator)):
        raise InputError(
            "The model holds a FrozenEstimator or a prefit step, which cannot be refitted and may have seen the rows "
            "that would judge it. Pass the estimator unfrozen, or audit its predictions on unseen rows as scores."
        )


def is_fitted(estimator: Any) -> bool:
    if is_pipeline(estimator):
        return is_fitted(estimator.steps[-1][1])
    if library_of(estimator) == "catboost":
        return bool(estimator.is_fitted())
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except AttributeError:  # An estimator without scikit-learn's tags.
        return any(name.endswith("_") for name in vars(estimator))
    return True


def stopped_at(estimator: Any) -> int | None:
    """The rounds at which a fitted model stopped early. Its clones grow as many."""
    return stopping.best_rounds(estimator) if is_fitted(estimator) else None


def library_versions(estimator: Any) -> dict[str, str]:
    """The installed libraries that the model's parts come from."""
    roots = {type(part).__module__.partition(".")[0] for part in parts(estimator)}
    roots |= {library for part in parts(estimator) if (library := library_of(part))}
    found = {DISTRIBUTIONS.get(root, root): getattr(sys.modules.get(root), "__version__", None) for root in roots}
    return {name: version for name, version in sorted(found.items()) if isinstance(version, str)}


def model_name(estimator: Any) -> str:
    *outer, final = (layer for _, layer in layers(estimator))
    wrappers = [f"{type(layer).__name__} of " for layer in outer if not is_pipeline(layer)]
    return "".join(wrappers) + type(final).__name__ + (" pipeline" if any(map(is_pipeline, outer)) else "")


def _is_plain(value: Any) -> bool:
    """Text that could be a path is not."""
    if type(value) is str:
        return not set(value) & {"/", "\\"}
    return type(value) in (bool, int, float) and math.isfinite(value)


def own_parameters(estimator: Any) -> dict[str, Parameter]:
    """The predictor's plain settings that are not its defaults."""
    final = final_step(estimator)[1]
    try:
        defaults = type(final)().get_params(deep=False)
    except TypeError:
        defaults = {}
    params = final.get_params(deep=False)
    return {name: value for name, value in params.items() if _is_plain(value) and value != defaults.get(name)}


def _space(estimator: Any, asked: Mapping[str, Range]) -> dict[str, Range]:
    """The parameters to tune, by their full names in the estimator with its searches taken off."""
    tuned = cloning.without_searches(estimator)
    prefix, final = final_step(tuned)
    own = space_for(final)
    known = {*tuned.get_params(), *(prefix + name for name in own)}
    if not asked:
        counted = stopping.ROUNDS if stopping.stops_early(tuned) else ()
        return {prefix + name: span for name, span in own.items() if name not in counted}
    space = {}
    for name, span in asked.items():
        # CatBoost lists only the parameters that were set.
        takes_it = prefix + name in known or (library_of(final) == "catboost" and name not in known)
        if name not in known and not takes_it:
            raise InputError(f"The model has no parameter {name!r}, named by tuning.space. {suggest(name, known)}")
        space[prefix + name if takes_it else name] = span
    return space


def _prepares_its_own(estimator: Any) -> bool:
    """Whether encoding the table first would move the columns that it picks, or encode them twice."""
    settings = {name for part in parts(estimator) for name in part.get_params(deep=False)}
    return bool(settings & {"transformers", "categories", "cat_features", "cols"})


def input_adapters(estimator: Any, dataset: Dataset, ways: list[Feed]) -> list[Supplied]:
    """Recipes that refit the estimator: on the table as given, and then with more and more help."""
    study = dataset.study
    rounds = stopped_at(estimator)
    try:
        blank = cloning.blank(estimator) if rounds is None else stopping.with_rounds(estimator, rounds)
    except (RuntimeError, TypeError) as error:
        raise InputError(
            f"The model cannot be copied, so it cannot be refitted: {error} Have __init__ store each argument "
            "unchanged under its own name, or give the model's predictions as scores."
        ) from error
    if stopping.cannot_stop(blank):
        raise InputError(
            "The model stops early inside a wrapper through which rows to stop on cannot be passed. "
            "Fix its number of rounds instead, or give its predictions as scores."
        )
    recipe = Supplied(
        name=model_name(estimator),
        estimator=blank,
        identity=identity_of(blank),
        feed=ways[0],
        weight=study.weight,
        group=study.group,
        seed=study.seed,
        space=_space(blank, study.tuning.space),
    )
    if not _prepares_its_own(blank) and ways[0].container.kind != "column":
        ways = [*ways, Feed(ways[0].inputs, "encoded")]
    labellings = (False, True) if dataset.table.task.classifies else (False,)
    weighing: list[Weighting] = weightings(blank) if study.weight else ["none"]
    return [
        replace(recipe, weighting=weighting, feed=feed, coded_labels=coded)
        for weighting, feed, coded in product(weighing, ways, labellings)
    ]
