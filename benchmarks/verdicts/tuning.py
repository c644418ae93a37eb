"""What the tuning check says where better settings are left, and where none are."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from auditkit.checks.context import Context
from auditkit.checks.tuning_plateau.evidence import TuningPlateau
from auditkit.models.surrogate import from_cube
from auditkit.study.effort import EFFORTS
from benchmarks.runner import Resumable
from benchmarks.verdicts import populations as p
from benchmarks.verdicts.designs import LOGISTIC, Design, Record, calls, on_rest
from benchmarks.verdicts.tables import Records, by, table

ROWS = 500
LEVELS = EFFORTS["thorough"].tree_levels
JUDGING_ROWS = 3000
REFERENCE_SEED = 10_000
REFERENCE_TRIALS = 300


def _wide(trials: int, **ranges: tuple[float, float]) -> dict[str, Any]:
    """A space of which only a small part is any good."""
    space = {
        name: {"low": low, "high": high, "log": True, "integer": isinstance(low, int)}
        for name, (low, high) in ranges.items()
    }
    return {"tuning": {"space": space, "trials": trials}}


SVM_SPACE = {"C": (1e-2, 1e4), "gamma": (1e-5, 1e2), "epsilon": (1e-1, 1e3)}
TREE_SPACE = {"max_depth": (1, 20), "min_samples_leaf": (1, 200), "max_features": (0.05, 1.0), "ccp_alpha": (1.0, 1e5)}
TREE = DecisionTreeRegressor(max_depth=1, random_state=0)
DESIGNS = {
    "Taiwan, logistic": Design(p.rows(p.taiwan, ROWS), LOGISTIC),
    "Shoppers, one nearest neighbour": Design(p.rows(p.shoppers, ROWS), KNeighborsClassifier(1)),
    "Bikes, SVM, wide space, 10 trials": Design(p.rows(p.bike, ROWS), SVR(), _wide(10, **SVM_SPACE)),
    "Bikes, SVM, wide space, 22 trials": Design(p.rows(p.bike, ROWS), SVR(), _wide(22, **SVM_SPACE)),
    "Bikes, tree, wide space, 10 trials": Design(p.rows(p.bike, ROWS), TREE, _wide(10, **TREE_SPACE)),
    "Bikes, tree, wide space, 22 trials": Design(p.rows(p.bike, ROWS), TREE, _wide(22, **TREE_SPACE)),
}


def reference_run(name: str) -> Record:
    """The best of many random settings, chosen on another sample by its remaining rows."""
    design = DESIGNS[name]
    sample, rest = design.sampler(REFERENCE_SEED)

    def look(context: Context) -> Record:
        recipe = context.selection.audited.recipe
        points = np.random.default_rng(0).random((REFERENCE_TRIALS, len(recipe.space)))

        def score(params: Record) -> float:
            return context.dataset.metric.value(on_rest(context, recipe.trial(params, LEVELS), rest[:JUDGING_ROWS]))

        return max((from_cube(recipe.space, point) for point in points), key=score)

    return design.inspect(sample, REFERENCE_SEED, look)


def tuning_run(name: str, seed: int, reference: Record) -> Record:
    design = DESIGNS[name]
    sample, rest = design.sampler(seed)

    def look(context: Context) -> Record:
        outcome = context.outcome_of("tuning_plateau")
        assert outcome is not None and isinstance(outcome[0], TuningPlateau)
        [found] = context.selection.searches.main
        reached = max(found.default, found.tuned, key=lambda candidate: candidate.value)
        best, own = (
            context.dataset.metric.value(on_rest(context, recipe, rest[:JUDGING_ROWS]))
            for recipe in (found.default.recipe.trial(reference, LEVELS), reached.recipe)
        )
        return {"verdict": outcome[0].verdict, "left": (best - own) / outcome[0].floor}

    return {"design": name, **design.inspect(sample, seed, look, after=["tuning_plateau"])}


def _answers(runs: Records) -> list[str]:
    """How often each answer was given where more than the noise floor was left, and then where it was not."""
    said = [(run["left"] > 1, run["verdict"]) for run in runs]
    return [str(said.count((more, verdict))) for more in (True, False) for verdict in ("go_on", "undecided", "stop")]


def report(runner: Resumable) -> str:
    references = dict(zip(DESIGNS, runner.map(reference_run, [(name,) for name in DESIGNS]), strict=True))
    records = runner.map(tuning_run, [(name, seed, references[name]) for name, seed in calls(DESIGNS, runner.runs / 5)])
    rows = [[name, *_answers(runs)] for name, runs in by(records, "design").items()]
    return table(["Design", "More left: go on", "undecided", "stop", "No more left: go on", "undecided", "stop"], rows)
