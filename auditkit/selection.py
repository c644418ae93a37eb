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
from auditkit.models.staged import staged
from auditkit.search import Candidate, Search, search
from auditkit.stats.intervals import Z
from auditkit.stats.scores import Score, best_constant, compare, optimism_of_best
from auditkit.study.candidates import Entrant

ROUNDING = 1e-6
TWIN_ERROR = 0.7
"""The error of a difference between two unlike models, as a share of one score's error, at the least."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection:
    constant: Candidate
    ladder: tuple[Candidate, ...] = ()
    """The built-in models with their defaults, simplest first."""
    own: tuple[Candidate, ...] = ()
    """The user's model, or the study's candidates, untuned."""
    searches: tuple[Search, ...] = ()
    first_round: tuple[Search, ...] = ()
    """The same searches on the first of several feature rounds."""
    rivals: tuple[Search, ...] = ()
    """The first search again by other methods. They are compared, and never chosen."""
    search_error: Exception | None = None
    audited: Candidate
    optimism: float = 0.0
    """How much all the choosing, of settings and of model, flatters the audited model's score."""
    built_in: bool
    floor: float
    """The smallest gain that these folds would usually detect."""

    @property
    def own_search(self) -> Search | None:
        """The search over the audited model's family."""
        return next(
            (found for found in self.searches if self.audited.score in (found.default.score, found.tuned.score)), None
        )


def _guess(dataset: Dataset, engine: Engine) -> Candidate:
    plan, table = dataset.plan, dataset.table
    if plan.pooled:
        # Refitted without each row in turn, a constant guess always leans away from that row.
        plan = Plan((Split(np.arange(len(table)), np.concatenate([fold.test for fold in plan.folds])),), ())
    prior = engine.score(Constant(), table, (), plan, dataset.metric)
    return Candidate(Constant(), (), best_constant(prior, dataset.metric, table.task.classifies))


def try_out(dataset: Dataset, engine: Engine, recipe: Recipe, columns: tuple[str, ...]) -> Candidate:
    """Cross-validate a recipe. With no column left to use, it is the constant guess."""
    if not columns and recipe.needs_columns:
        return _guess(dataset, engine)
    return Candidate(recipe, columns, engine.score(recipe, dataset.table, columns, dataset.plan, dataset.metric))


def simplest_best(candidates: Sequence[Candidate]) -> Candidate:
    """The first candidate within one standard error of the best.

    A whole interval would be too generous: on a small table it would hand the choice to a far worse model.
    """
    best = max(candidates, key=lambda candidate: candidate.value)

    def allowed(candidate: Candidate) -> float:
        # An erratic candidate must not be excused by its own noise.
        return min(compare(candidate.score, best.score).margin, best.score.margin) / Z + ROUNDING * abs(best.value)

    return next(candidate for candidate in candidates if best.value - candidate.value <= allowed(candidate))


def _first_that_fits(dataset: Dataset, engine: Engine, ways: Sequence[Recipe], who: str) -> Candidate:
    errors = []
    for recipe in ways:
        try:
            return try_out(dataset, engine, recipe, dataset.features)
        except InputError:
            raise
        except Exception as error:
            errors.append(error)
    # The last way gave the most help, so its error is the one that help could not cure.
    cause = errors[-1]
    raise InputError(f"{who} could not be fitted and scored: {type(cause).__name__}: {cause}") from cause


def _with_study_space(recipe: Recipe, dataset: Dataset) -> Recipe:
    """Without a model of the user's, the study's space is XGBoost's."""
    space = dataset.study.tuning.space
    if not space or not isinstance(recipe, Boosting):
        return recipe
    for name in space.keys() - recipe.tunable:
        raise InputError(f"XGBoost cannot tune {name!r}, named by tuning.space. {suggest(name, recipe.tunable)}")
    return replace(recipe, space=space, starts=())


def _floor(audited: Score, others: Sequence[Score]) -> float:
    margins = [compare(other, audited).margin for other in others if other is not audited]
    typical = max(float(np.median(margins)) if margins else 0.0, TWIN_ERROR * audited.estimate().margin)
    return typical * (Z + float(ndtri(CUTOFFS.power))) / Z


def _enter(dataset: Dataset, engine: Engine, entrant: Entrant) -> Candidate:
    recipe = staged(entrant, dataset.study, dataset.table.task)
    return _first_that_fits(dataset, engine, [recipe], f"The candidate {entrant.name!r}")


def _chosen(field: list[Candidate]) -> tuple[Candidate, float]:
    """The simplest of the best, and its optimism: it may score no more than the best does, once corrected."""
    audited, values = simplest_best(field), [entry.value for entry in field]
    root = np.sqrt(audited.score.design.inflation)
    fair_best = max(values) - optimism_of_best(values, [entry.score.terms / root for entry in field])
    return audited, audited.score.value - min(audited.value, fair_best)


def select(dataset: Dataset, engine: Engine, ways: Sequence[Recipe]) -> Selection:
    """`ways` are the user's model, in the forms in which it may take the table; none if they gave no model."""
    study, effort = dataset.study, EFFORTS[dataset.study.effort]
    own = [_first_that_fits(dataset, engine, ways, "The model")] if ways else []
    own += engine.each(lambda entrant: _enter(dataset, engine, entrant), study.candidates)
    recipes = ladder(dataset.table.task, len(dataset.table), study.seed) if dataset.plain() else ()
    recipes = recipes if own else tuple(_with_study_space(recipe, dataset) for recipe in recipes)
    rungs = engine.each(lambda recipe: try_out(dataset, engine, recipe, dataset.plain()), recipes)

    budget, method = study.tuning.trials or effort.trials, study.tuning.method
    if own:
        tasks = [(entry, budget, method) for entry in own if entry.recipe.space]
    else:
        winner = simplest_best(rungs)
        tasks = [(rungs[-1], budget, method), (winner, effort.side_trials, method)][: 1 + (winner is not rungs[-1])]
    count, rivals = (
        len(tasks),
        [(*task[:2], other) for task in tasks[:1] for other in study.tuning.compare if other != method],
    )
    if len(dataset.rounds) > 1:
        tasks += [(try_out(dataset, engine, task[0].recipe, dataset.rounds[0][1]), *task[1:]) for task in tasks]
    try:
        found, error = engine.each(lambda task: search(dataset, engine, *task), tasks + rivals), None
    except Exception as failure:  # The other checks can still report; tuning_plateau raises this again.
        found, error = [], failure

    tuned = {done.default: [done.tuned] for done in found[:count]}
    if ways:
        audited, optimism = own[0], 0.0
    elif own:
        audited, optimism = _chosen([entry for default in own for entry in (default, *tuned.get(default, ()))])
    else:
        # Simplest first: the linear model, tuned or not; then trees with their defaults; then tuned trees.
        audited, optimism = _chosen(
            [rungs[0], *tuned.pop(rungs[0], ()), *rungs[1:], *(entry for [entry] in tuned.values())]
        )
    return Selection(
        constant=_guess(dataset, engine),
        ladder=tuple(rungs),
        own=tuple(own),
        searches=tuple(found[:count]),
        first_round=tuple(found[count : len(tasks)]),
        rivals=tuple(found[len(tasks) :]),
        search_error=error,
        audited=audited,
        optimism=optimism,
        built_in=not own,
        floor=_floor(audited.score, [rung.score for rung in rungs]),
    )
