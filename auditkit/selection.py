"""Climb the ladder, run the searches, and freeze the model that is audited. The holdout plays no part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from auditkit.cutoffs import CUTOFFS, EFFORTS
from auditkit.data.dataset import Dataset
from auditkit.data.plan import Plan
from auditkit.data.table import Split
from auditkit.engine.core import Engine
from auditkit.errors import InputError, suggest
from auditkit.models.boosting import Boosting
from auditkit.models.builtin import Constant, ladder
from auditkit.models.recipe import Recipe
from auditkit.search import Candidate, Search, search
from auditkit.stats.intervals import Z
from auditkit.stats.scores import Score, compare, optimism_of_best

ROUNDING = 1e-6
TWIN_ERROR = 0.7
"""The error of a difference between two unlike models, as a share of one score's error, at the least."""


@dataclass(frozen=True, eq=False)
class Selection:
    constant: Candidate
    ladder: tuple[Candidate, ...]
    """The built-in models with their defaults, simplest first."""
    searches: tuple[Search, ...]
    first_round: tuple[Search, ...]
    """The same searches on the first of several feature rounds."""
    search_error: Exception | None
    audited: Candidate
    built_in: bool
    floor: float
    """The smallest gain that these folds would usually detect."""

    @property
    def own_search(self) -> Search | None:
        """The search over the audited model's family."""
        return next(
            (found for found in self.searches if found.default.recipe.name == self.audited.recipe.name), None
        )

    @property
    def beats_chance(self) -> bool:
        return compare(self.audited.score, self.constant.score, self.audited.optimism).verdict == "better"


def try_out(dataset: Dataset, engine: Engine, recipe: Recipe, columns: tuple[str, ...]) -> Candidate:
    """Cross-validate a recipe. With no column left to use, it is the constant guess."""
    plan = dataset.plan
    if not columns and recipe.needs_columns:
        recipe = Constant()
    if isinstance(recipe, Constant) and plan.pooled:
        # Refitted without each row in turn, a constant guess always leans away from that row.
        everything = np.arange(len(dataset.table))
        tested = np.concatenate([fold.test for fold in plan.folds])
        part = engine.score(recipe, dataset.table, (), Plan((Split(everything, tested),), ()), dataset.metric)
        return Candidate(recipe, (), part)
    return Candidate(recipe, columns, engine.score(recipe, dataset.table, columns, plan, dataset.metric))


def simplest_best(candidates: Sequence[Candidate]) -> Candidate:
    """The first candidate within one standard error of the best.

    A whole interval would be too generous: on a small table it would hand the choice to a far worse model.
    """
    best = max(candidates, key=lambda candidate: candidate.value)

    def allowed(candidate: Candidate) -> float:
        # An erratic candidate must not be excused by its own noise.
        return min(compare(candidate.score, best.score).margin, best.score.margin) / Z + ROUNDING * abs(
            best.value
        )

    return next(candidate for candidate in candidates if best.value - candidate.value <= allowed(candidate))


def _first_that_fits(dataset: Dataset, engine: Engine, ways: Sequence[Recipe]) -> Candidate:
    errors = []
    for recipe in ways:
        try:
            return try_out(dataset, engine, recipe, dataset.features)
        except InputError:
            raise
        except Exception as error:
            errors.append(error)
    # The last way gave the most help, so its error is the one that help could not cure.
    error = errors[0] if str(errors[-1]) == str(errors[0]) or len(errors) < 3 else errors[-2]
    raise InputError(f"The model could not be fitted and scored: {type(error).__name__}: {error}") from error


def _with_study_space(recipe: Recipe, dataset: Dataset) -> Recipe:
    """Without a model of the user's, the study's space is XGBoost's."""
    space = dataset.study.tuning.space
    if not space or not isinstance(recipe, Boosting):
        return recipe
    for name in space.keys() - recipe.tunable:
        raise InputError(
            f"XGBoost cannot tune {name!r}, named by tuning.space. {suggest(name, recipe.tunable)}"
        )
    return replace(recipe, space=space, starts=())


def _floor(audited: Score, others: Sequence[Score]) -> float:
    margins = [compare(other, audited).margin for other in others if other is not audited]
    typical = max(float(np.median(margins)) if margins else 0.0, TWIN_ERROR * audited.estimate().margin)
    return typical * (Z + float(ndtri(CUTOFFS.power))) / Z


def select(dataset: Dataset, engine: Engine, ways: Sequence[Recipe]) -> Selection:
    """`ways` are the user's model, in the forms in which it may take the table; none for a built-in model."""
    study, effort = dataset.study, EFFORTS[dataset.study.effort]
    own = _first_that_fits(dataset, engine, ways) if ways else None
    constant = try_out(dataset, engine, Constant(), ())
    recipes = ladder(dataset.table.task, len(dataset.table), study.seed) if dataset.plain() else ()
    if own is None:
        recipes = tuple(_with_study_space(recipe, dataset) for recipe in recipes)
    rungs = engine.each(lambda recipe: try_out(dataset, engine, recipe, dataset.plain()), recipes)

    if own is None:
        winner = simplest_best(rungs)
        defaults = [rungs[-1]] if winner is rungs[-1] else [rungs[-1], winner]
    else:
        defaults = [own] if own.recipe.space else []
    budgets = [study.tuning.trials or effort.trials, effort.side_trials][: len(defaults)]
    tasks = list(zip(defaults, budgets, strict=True))
    if len(dataset.rounds) > 1:
        tasks += [
            (try_out(dataset, engine, first.recipe, dataset.rounds[0][1]), budget) for first, budget in tasks
        ]
    try:
        found, error = engine.each(lambda task: search(dataset, engine, *task), tasks), None
    except Exception as failure:  # The other checks can still report; tuning_plateau raises this again.
        found, error = [], failure
    searches, first_round = tuple(found[: len(defaults)]), tuple(found[len(defaults) :])

    audited = own
    if audited is None:
        # Simplest first: the linear model, tuned or not; then trees with their defaults; then tuned trees.
        linear = [done.tuned for done in searches if done.default is rungs[0]]
        field = [
            rungs[0],
            *linear,
            *rungs[1:],
            *(done.tuned for done in searches if done.tuned not in linear),
        ]
        audited = simplest_best(field)
        root = np.sqrt(audited.score.design.inflation)
        values = [entry.value for entry in field]
        fair_best = max(values) - optimism_of_best(values, [entry.score.terms / root for entry in field])
        audited = replace(audited, optimism=audited.score.value - min(audited.value, fair_best))
    floor = _floor(audited.score, [rung.score for rung in rungs])
    return Selection(constant, tuple(rungs), searches, first_round, error, audited, own is None, floor)
