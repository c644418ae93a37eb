"""Search a recipe's space with Optuna, dropping losing trials fold by fold."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import optuna

from auditkit.data.dataset import Dataset
from auditkit.data.splits import cut_down
from auditkit.engine.core import Engine, design_of
from auditkit.engine.job import Job
from auditkit.models.recipe import Recipe
from auditkit.models.samplers import BATCH, distributions, open_study
from auditkit.models.surrogate import headroom, to_cube
from auditkit.models.work import work_of
from auditkit.selection.budget import affordable_trials, trial_folds
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Score, optimism_of_best
from auditkit.study.blocks import Method, Range
from auditkit.study.effort import EFFORTS

SETTLING_FOLDS = 2
PRUNE_MARGIN = 0.15
"""How far behind a trial may fall and go on, in standard errors of the folds run so far."""


@dataclass(frozen=True, eq=False)
class Candidate:
    recipe: Recipe
    columns: tuple[str, ...]
    score: Score
    tuned: bool = False
    optimism: float = 0.0
    """How much its score is flattered by having been chosen on these rows."""

    @property
    def value(self) -> float:
        return self.score.value - self.optimism

    @property
    def estimate(self) -> Estimate:
        return self.score.estimate(self.optimism)


@dataclass(frozen=True, eq=False)
class Trial:
    params: dict[str, Any]
    sampler: str
    score: Score
    """On the folds that it ran."""
    value: float
    """For a trial that was dropped: the leader's score, less the trial's deficit on the folds it ran."""
    terms: Array


@dataclass(frozen=True, eq=False)
class Search:
    default: Candidate
    tuned: Candidate
    method: Method
    start: float
    """The default's score on the search's own folds."""
    trials: tuple[Trial, ...]
    failed: int
    headroom: float
    exhausted: bool
    """Whether the space is a list of choices, all of which were tried."""
    out_of_trees: bool
    """Whether the winner was still gaining when it had all the trees that the effort allows."""
    folds: int
    rows: int


class SearchFailed(RuntimeError):
    """No trial could be fitted."""


def _short(params: dict[str, Any], space: dict[str, Range]) -> dict[str, Any]:
    """Three digits, so that the parameters in the report are exactly those that were scored."""
    return {
        name: float(f"{value:.3g}") if isinstance(value, float) and not space[name].choices else value
        for name, value in params.items()
    }


class _Race:
    """Runs trials against a leader, on folds cut down to the effort's size."""

    def __init__(self, dataset: Dataset, engine: Engine, default: Candidate, racing: bool) -> None:
        """Without `racing`, every trial is scored on all the working folds."""
        table = dataset.table
        effort = EFFORTS[dataset.study.effort]
        folds = dataset.plan.working
        self.dataset = dataset
        self.engine = engine
        self.default = default
        self.racing = racing
        self.work = work_of(default.recipe, table, default.columns, min(len(folds[-1].train), effort.search_rows)).fit
        if racing:
            folds = trial_folds(table, folds, self.work, effort)
        self.folds = tuple(
            cut_down(table, fold, effort.search_rows, dataset.study.seed, default.columns) for fold in folds
        )
        self.design = replace(design_of(table, self.folds), inflation=1.0)
        self.start = self.run(default.recipe, None)

    def recipe_for(self, params: dict[str, Any]) -> Recipe:
        return self.default.recipe.trial(params, EFFORTS[self.dataset.study.effort].tree_levels)

    def jobs(self, recipe: Recipe) -> list[Job]:
        return [Job(recipe, self.dataset.table, self.default.columns, fold, urgent=True) for fold in self.folds]

    def rounds_of(self, recipe: Recipe) -> list[int]:
        """More rows bear more trees, so after a race on fewer their number is found again on whole folds."""
        jobs = self.jobs(recipe)
        whole = self.dataset.plan.working[-min(len(self.folds), SETTLING_FOLDS) :]
        if len(self.folds[-1].train) < len(whole[-1].train):
            jobs = [replace(jobs[0], split=fold) for fold in whole]
        return [fit.rounds for fit in self.engine.fits(jobs)]

    def run(self, recipe: Recipe, leader: Score | None) -> Score:
        metric = self.dataset.metric
        jobs = self.jobs(recipe)
        if leader is None:
            return Score(metric, self.engine.parts(jobs), self.design)
        parts: list[Scored] = []
        lead = 0.0
        for done, job in enumerate(jobs, 1):
            # Spare cores fit the next folds in case they are wanted, which changes no decision.
            self.engine.start(jobs[done - 1 :][: self.engine.workers // BATCH])
            parts += self.engine.parts([job])
            lead += metric.value(parts[-1]) - leader.folds[done - 1]
            if lead / done < -PRUNE_MARGIN * leader.error * np.sqrt((len(jobs) - done) / done):
                break
        return Score(metric, tuple(parts), self.design)

    def trial(self, entry: tuple[dict[str, Any], str], leader: Score) -> Trial | Exception:
        params, sampler = entry
        try:
            score = self.run(self.recipe_for(params), leader if self.racing else None)
            if not np.isfinite(score.value):
                raise ValueError("the score is not a number")
        except Exception as error:  # Some settings are expected to fail; the search reports if all do.
            return error
        done = len(score.folds)
        count = len(leader.folds)
        terms = [piece / count for piece in leader.fold_terms]
        for place, part in enumerate(score.parts):
            own = self.dataset.metric.terms(part, count) / count
            terms[place] = terms[place] + (own - terms[place]) * np.sqrt(count / done)
        value = leader.value + float(np.mean(score.folds - leader.folds[:done]))
        return Trial(params, sampler, score, value, np.concatenate(terms))


def search(dataset: Dataset, engine: Engine, default: Candidate, budget: int, method: Method) -> Search:
    recipe = default.recipe
    tuning = dataset.study.tuning
    # Only TPE has trials to spare. The other methods, and a side-by-side of methods, score each trial in full.
    race = _Race(dataset, engine, default, racing=method == "tpe" and not tuning.compare)
    if race.racing and tuning.trials is None:
        budget = affordable_trials(budget, race.work, EFFORTS[dataset.study.effort])
    study, drawn = open_study(method, recipe.space, recipe.starts, budget, dataset.study.seed)
    space = distributions(recipe.space)
    batch = 1 if method == "gp" else BATCH

    leader = race.start
    trials = list[Trial]()
    errors = list[Exception]()
    for first in range(0, len(drawn), batch):
        asked = [study.ask(space) for _ in drawn[first : first + batch]]
        entries = [(_short(ask.params, recipe.space), drawn[ask.number]) for ask in asked]
        outcomes = engine.each(partial(race.trial, leader=leader), entries)
        for ask, outcome in zip(asked, outcomes, strict=True):
            if isinstance(outcome, Exception):
                study.tell(ask, state=optuna.trial.TrialState.FAIL)
                errors.append(outcome)
                continue
            study.tell(ask, outcome.value)
            trials.append(outcome)
            if len(outcome.score.folds) == len(race.folds) and outcome.value > leader.value:
                leader = outcome.score
    if not trials:
        raise SearchFailed(f"Every tuning trial failed. The first: {type(errors[0]).__name__}: {errors[0]}")

    best = max(trials, key=lambda trial: trial.value)
    unsettled = race.recipe_for(best.params)
    rounds = race.rounds_of(unsettled)
    winner = unsettled.settled(rounds, EFFORTS[dataset.study.effort].fewest_trees)
    score = engine.score(winner, dataset.table, default.columns, dataset.plan, dataset.metric, urgent=True)
    values = np.array([trial.value for trial in trials])
    # The folds that the search left out chose nothing, so they flatter nothing.
    searched_share = len(race.folds) / len(dataset.plan.working)
    optimism = searched_share * optimism_of_best(values.tolist(), [trial.terms for trial in trials])
    tried = {repr(trial.params) for trial in trials}
    exhausted = bool(len(tried) >= np.prod([len(span.choices) or np.inf for span in recipe.space.values()]))
    return Search(
        default=default,
        method=method,
        tuned=Candidate(winner, default.columns, score, True, optimism),
        start=race.start.value,
        trials=tuple(trials),
        failed=len(errors),
        headroom=0.0 if exhausted else headroom(to_cube(recipe.space, [trial.params for trial in trials]), values),
        exhausted=exhausted,
        out_of_trees=unsettled.ran_out(rounds),
        folds=len(race.folds),
        rows=max(len(fold.train) for fold in race.folds),
    )
