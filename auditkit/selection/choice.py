"""Climb the ladder, run the searches, and freeze the model that is audited. The holdout plays no part."""

import copy
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from auditkit.data.dataset import Dataset
from auditkit.data.plan import Plan
from auditkit.data.table import Split
from auditkit.engine.core import Engine
from auditkit.engine.lazy import once
from auditkit.errors import InputError, suggest
from auditkit.models.boosting import Boosting
from auditkit.models.builtin import Constant, ladder
from auditkit.models.recipe import Recipe
from auditkit.models.staged import staged
from auditkit.models.work import is_boosted
from auditkit.selection.search import Candidate, Search, search
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import Z
from auditkit.stats.scorer import Unscorable
from auditkit.stats.scores import Score, best_constant, compare, optimism_of_best
from auditkit.study.blocks import Method
from auditkit.study.candidates import CandidateSpec
from auditkit.study.effort import EFFORTS

ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Searches:
    main: tuple[Search, ...] = ()
    first_round: tuple[Search, ...] = ()
    """The same searches on the first of several feature rounds."""
    rivals: tuple[Search, ...] = ()
    """The first search again by other methods. They are compared, and never chosen."""
    error: Exception | None = None


def _guess(dataset: Dataset, engine: Engine) -> Candidate:
    plan = dataset.plan
    table = dataset.table
    if plan.pooled:
        # Refitted without each row in turn, a constant guess always leans away from that row.
        plan = Plan((Split(np.arange(len(table)), np.concatenate([fold.test for fold in plan.folds])),), ())
    prior = engine.score(Constant(), table, (), plan, dataset.metric)
    return Candidate(Constant(), (), best_constant(prior, dataset.metric, table.task.classifies))


def try_out(
    dataset: Dataset, engine: Engine, recipe: Recipe, columns: tuple[str, ...], urgent: bool = False
) -> Candidate:
    """Cross-validate a recipe. With no column left to use, it is the constant guess."""
    if not columns and recipe.needs_columns:
        return _guess(dataset, engine)
    score = engine.score(recipe, dataset.table, columns, dataset.plan, dataset.metric, urgent)
    return Candidate(recipe, columns, score)


def simplest_best(candidates: Sequence[Candidate]) -> Candidate:
    """The first candidate within one standard error of the best.

    A whole interval would be too generous: on a small table it would hand the choice to a far worse model.
    """
    best = max(candidates, key=lambda candidate: candidate.value)

    def allowed(candidate: Candidate) -> float:
        # An erratic candidate must not be excused by its own noise.
        error = min(compare(candidate.score, best.score).margin, best.score.margin) / Z
        return SHARED.choice_errors * error + ROUNDING * abs(best.value)

    return next(candidate for candidate in candidates if best.value - candidate.value <= allowed(candidate))


def first_that_fits(dataset: Dataset, engine: Engine, adapters: Sequence[Recipe], who: str) -> Candidate:
    errors = []
    for recipe in adapters:
        try:
            return try_out(dataset, engine, recipe, dataset.features)
        except InputError:
            raise
        except Exception as error:
            errors.append(error)
    # The first error is the one that its owner would get. The last is the one that help could not cure.
    first, last = (f"{type(error).__name__}: {error}" for error in (errors[0], errors[-1]))
    helped = "" if last == first else f"\nWith the table converted for it: {last}"
    raise InputError(
        f"{who} could not be fitted and scored: {first}{helped}\nMend that, or give its predictions as scores."
    ) from errors[0]


def _with_study_space(recipe: Recipe, dataset: Dataset) -> Recipe:
    """Without a model of the user's, the study's space is XGBoost's."""
    space = dataset.study.tuning.space
    if not space or not isinstance(recipe, Boosting):
        return recipe
    for name in space.keys() - recipe.tunable:
        raise InputError(f"XGBoost cannot tune {name!r}, named by tuning.space. {suggest(name, recipe.tunable)}")
    return replace(recipe, space=space, starts=())


def _rung(dataset: Dataset, engine: Engine, recipe: Recipe, urgent: bool) -> Candidate | None:
    try:
        return try_out(dataset, engine, recipe, dataset.plain(), urgent)
    except Unscorable:  # A linear model may predict a negative count, for example.
        return None


def _floor(audited: Score, others: Sequence[Score]) -> float:
    margins = [compare(other, audited).margin for other in others if other is not audited]
    typical = max(float(np.median(margins)) if margins else 0.0, SHARED.twin_error * audited.estimate().margin)
    return typical * (Z + float(ndtri(SHARED.power))) / Z


def _enter(dataset: Dataset, engine: Engine, spec: CandidateSpec) -> Candidate:
    recipe = staged(spec, dataset.study, dataset.table.task)
    return first_that_fits(dataset, engine, [recipe], f"The candidate {spec.name!r}")


def _chosen(field: list[Candidate]) -> tuple[Candidate, float]:
    """The simplest of the best, and its optimism: it may score no more than the best does, once corrected."""
    audited = simplest_best(field)
    values = [entry.value for entry in field]
    root = np.sqrt(audited.score.design.inflation)
    fair_best = max(values) - optimism_of_best(values, [entry.score.terms / root for entry in field])
    return audited, audited.score.value - min(audited.value, fair_best)


class Selection:
    """The audited model and its rivals. Each is fitted when something first needs it, so checks can start at once."""

    def __init__(self, dataset: Dataset, engine: Engine, adapters: Sequence[Recipe]) -> None:
        """`adapters` are the user's model, in the forms in which it may take the table; none without a model."""
        self._dataset = dataset
        self._engine = engine
        self._rungs = once(self._climb)
        self._searches = once(self._search)
        own = [first_that_fits(dataset, engine, adapters, "The model")] if adapters else []
        own += engine.each(lambda spec: _enter(dataset, engine, spec), dataset.study.candidates)
        self.own = tuple(own)
        """The user's model, or the study's candidates, untuned."""
        self.built_in = not own
        self.constant = _guess(dataset, engine)
        self._choice = once(lambda: (own[0], 0.0) if adapters else _chosen(self._simplest_first()))

    @property
    def audited(self) -> Candidate:
        return self._choice()[0]

    @property
    def optimism(self) -> float:
        """How much all the choosing, of settings and of model, flatters the audited model's score."""
        return self._choice()[1]

    @property
    def ladder(self) -> tuple[Candidate, ...]:
        """The built-in models with their defaults, simplest first."""
        rungs = (future.result() for future in self._rungs().values())
        return tuple(rung for rung in rungs if rung is not None)

    @property
    def unscorable(self) -> tuple[str, ...]:
        """The built-in models whose answers the metric cannot score."""
        return tuple(name for name, future in self._rungs().items() if future.result() is None)

    @property
    def searches(self) -> Searches:
        return self._searches()

    @property
    def own_search(self) -> Search | None:
        """The search over the audited model's family."""
        for found in self.searches.main:
            if self.audited.score in (found.default.score, found.tuned.score):
                return found
        return None

    @property
    def floor(self) -> float:
        """The smallest gain that these folds would usually detect."""
        return _floor(self.audited.score, [rung.score for rung in self.ladder])

    def restricted_to(self, columns: tuple[str, ...]) -> "Selection":
        """This selection with the audited model refitted on fewer columns.

        A built-in model was chosen with a leak in view, when any did as well as any other. So the linear
        model and tuned XGBoost are given the chance to do better.
        """
        recipes = [self.audited.recipe]
        if self.built_in:
            recipes = [self.ladder[0].recipe, *recipes, *(found.tuned.recipe for found in self.searches.main[:1])]
        field = self._engine.each(lambda recipe: try_out(self._dataset, self._engine, recipe, columns), recipes)
        restricted = copy.copy(self)
        restricted._choice = once(lambda: _chosen(field) if self.built_in else (field[0], 0.0))
        return restricted

    def _climb(self) -> dict[str, Future[Candidate | None]]:
        dataset = self._dataset
        if not dataset.plain():
            return {}
        recipes = ladder(dataset.table.task, len(dataset.table), dataset.study.seed)
        if self.built_in:
            recipes = tuple(_with_study_space(recipe, dataset) for recipe in recipes)
        # The main search waits for the last rung alone.
        awaited = recipes[-1:] if self.built_in else ()
        return {
            recipe.name: self._engine.begin(partial(_rung, dataset, self._engine, recipe, recipe in awaited))
            for recipe in recipes
        }

    def _tune(self, candidate: Candidate, trials: int, with_rivals: bool) -> Searches:
        dataset = self._dataset
        engine = self._engine
        tuning = dataset.study.tuning

        def begin(start: Candidate, method: Method) -> Future[Search]:
            return engine.begin(partial(search, dataset, engine, start, trials, method))

        main = begin(candidate, tuning.method)
        rivals = [begin(candidate, method) for method in tuning.compare if with_rivals and method != tuning.method]
        first_round = []
        if len(dataset.rounds) > 1:
            first_round.append(begin(try_out(dataset, engine, candidate.recipe, dataset.rounds[0][1]), tuning.method))
        return Searches(
            main=(main.result(),),
            first_round=tuple(found.result() for found in first_round),
            rivals=tuple(found.result() for found in rivals),
        )

    def _tune_the_winner(self, trials: int) -> Searches:
        """The search over XGBoost already tells what tuning does for boosted trees."""
        winner = simplest_best(self.ladder)
        return Searches() if is_boosted(winner.recipe) else self._tune(winner, trials, with_rivals=False)

    def _search(self) -> Searches:
        study = self._dataset.study
        effort = EFFORTS[study.effort]
        trials = study.tuning.trials or effort.trials
        if not self.built_in:
            models = [candidate for candidate in self.own if candidate.recipe.space]
            tasks = [partial(self._tune, model, trials, model is models[0]) for model in models]
        elif boosted := list(self._rungs().values())[-1].result():
            tasks = [partial(self._tune, boosted, trials, True), partial(self._tune_the_winner, effort.side_trials)]
        elif self.ladder:
            tasks = [partial(self._tune, simplest_best(self.ladder), trials, True)]
        else:
            raise InputError(f"{self._dataset.metric.name} can score no built-in model here. Choose another metric.")
        try:
            found = self._engine.each(lambda task: task(), tasks)
        except Exception as error:  # The other checks can still report; tuning_plateau raises this again.
            return Searches(error=error)
        return Searches(
            main=tuple(one for some in found for one in some.main),
            first_round=tuple(one for some in found for one in some.first_round),
            rivals=tuple(one for some in found for one in some.rivals),
        )

    def _simplest_first(self) -> list[Candidate]:
        tuned = {found.default: [found.tuned] for found in self.searches.main}
        if not self.built_in:
            return [entry for default in self.own for entry in (default, *tuned.get(default, ()))]
        linear, *others = self.ladder
        tuned_linear = tuned.pop(linear, [])
        return [linear, *tuned_linear, *others, *(entry for [entry] in tuned.values())]
