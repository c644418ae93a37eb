"""How a search proposes settings: by TPE, at random, on a grid, or by a Gaussian process."""

from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from sklearn.model_selection import ParameterGrid

from auditkit.models.surrogate import CANDIDATES, expected_improvement, fit_surrogate, from_cube, to_cube
from auditkit.study.blocks import Method, Range

BATCH = 4
"""Trials drawn before any of them is scored. It is fixed, so that the cores do not shape the search."""
RANDOM_SHARE = 0.4
"""Of a guided search's budget, spent before any guidance."""


def distributions(space: dict[str, Range]) -> dict[str, BaseDistribution]:
    def one(span: Range) -> BaseDistribution:
        if span.low is None or span.high is None:
            return CategoricalDistribution(span.choices)
        if span.integer:
            return IntDistribution(int(span.low), int(span.high), log=span.log)
        return FloatDistribution(span.low, span.high, log=span.log)

    return {name: one(span) for name, span in space.items()}


def grid(space: dict[str, Range], budget: int) -> list[dict[str, Any]]:
    """Every choice, and as many even steps along each range as the budget allows, but at least two."""
    ranges = [name for name, span in space.items() if not span.choices]
    room = budget / np.prod([len(span.choices) or 1 for span in space.values()])
    places = np.linspace(0, 1, max(int(room ** (1 / max(len(ranges), 1)) + 1e-9), 2))
    axes = {
        name: list(span.choices or dict.fromkeys(from_cube({name: span}, np.array([at]))[name] for at in places))
        for name, span in space.items()
    }
    return list(ParameterGrid(axes))


class GaussianProcessSampler(optuna.samplers.RandomSampler):
    """Proposes the greatest expected improvement, after a first few settings spread over the space."""

    def __init__(self, space: dict[str, Range], blind: int, seed: int) -> None:
        super().__init__(seed)
        self.space = space
        self.rng = np.random.default_rng(seed)
        # A Latin hypercube: with so few evaluations, plain random ones often bunch.
        self.openings = np.column_stack([(self.rng.permutation(blind) + self.rng.random(blind)) / blind for _ in space])

    def infer_relative_search_space(self, study: optuna.Study, trial: Any) -> dict[str, BaseDistribution]:
        return distributions(self.space)

    def sample_relative(
        self, study: optuna.Study, trial: Any, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        done = study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
        if trial.number < len(self.openings):
            return from_cube(self.space, self.openings[trial.number])
        if len(done) < 2:
            return {}
        values = np.array([earlier.value for earlier in done])
        surrogate = fit_surrogate(to_cube(self.space, [earlier.params for earlier in done]), values)
        options = self.rng.random((CANDIDATES, len(self.space)))
        return from_cube(self.space, options[np.argmax(expected_improvement(surrogate, options, values.max())[2])])


def open_study(
    method: Method, space: dict[str, Range], starts: tuple[dict[str, Any], ...], budget: int, seed: int
) -> tuple[optuna.Study, list[str]]:
    """An Optuna study, and for each trial that it should be asked for, how that trial will be drawn."""
    blind = max(round(budget * RANDOM_SHARE), 2)
    sampler: optuna.samplers.BaseSampler = optuna.samplers.RandomSampler(seed)
    queued = list[dict[str, Any]]()
    drawn = ["random"] * budget
    if method == "grid":
        # A grid larger than its budget is visited in a random order, so that the part seen is spread out.
        points = grid(space, budget)
        order = np.random.default_rng(seed).permutation(len(points)) if len(points) > budget else range(len(points))
        queued = [points[place] for place in order][:budget]
        drawn = ["grid"] * len(queued)
    elif method == "gp":
        sampler = GaussianProcessSampler(space, blind, seed)
        drawn = ["random"] * blind + ["gp"] * budget
    elif method == "tpe":
        # A batch is guided only by the batches before it, so the blind trials fill whole ones.
        blind = max(blind // BATCH * BATCH, BATCH, len(starts) + 1)
        queued = list(starts)
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=blind)
        drawn = ["start"] * len(starts) + ["random"] * (blind - len(starts)) + ["tpe"] * budget
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for params in queued:
        study.enqueue_trial(params)
    return study, drawn[:budget]
