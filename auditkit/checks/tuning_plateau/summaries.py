"""A search as the report tells it, with its trials on the scale of the tuned score."""

import numpy as np

from auditkit.checks.tuning_plateau.cutoffs import CUTOFFS
from auditkit.checks.tuning_plateau.evidence import SearchSummary, Surrogate, TrialSummary
from auditkit.models.surrogate import expected_improvement, fit_surrogate, from_cube, to_cube
from auditkit.results.records import plain
from auditkit.selection.search import Search
from auditkit.stats.arrays import Array
from auditkit.stats.scores import compare
from auditkit.study.blocks import Range
from auditkit.study.paths import value_without_paths

SURROGATE_POINTS = 80


def _travelling(span: Range) -> Range:
    return span.model_copy(update={"choices": tuple(value_without_paths(span.choices))})


def _trial_values(found: Search) -> Array:
    """Each trial at its distance below the winner, and the winner at its tuned score.

    Trials learn from fewer rows than the tuned model does, and the best of them is flattered by the choice.
    """
    values = np.array([trial.value for trial in found.trials])
    rescaled: Array = found.tuned.value - (values.max() - values)
    return rescaled


def summary_of(found: Search, stage: str | None, floor: float) -> SearchSummary:
    default = found.default
    tuned = found.tuned
    values = _trial_values(found)
    trials = tuple(
        TrialSummary(sampler=trial.sampler, value=value, folds=len(trial.score.folds), params=plain(trial.params))
        for trial, value in zip(found.trials, values, strict=True)
    )
    best_so_far = np.maximum.accumulate([default.value, *values])
    level = best_so_far >= best_so_far[-1] - CUTOFFS.plateau_band * floor
    return SearchSummary(
        model=default.recipe.name,
        method=found.method,
        stage=stage,
        space={name: _travelling(span) for name, span in default.recipe.space.items()},
        start=default.value,
        trials=trials,
        failed=found.failed,
        folds=found.folds,
        rows=found.rows,
        default=default.estimate,
        tuned=tuned.estimate,
        gain=compare(tuned.score, default.score, tuned.optimism),
        flat_at=int(np.argmax(level)),
        random_best=max((trial.value for trial in trials if trial.sampler == "random"), default=None),
        headroom=found.headroom,
        winner=plain(tuned.recipe.settings),
    )


def surrogate_of(found: Search) -> Surrogate | None:
    space = found.default.recipe.space
    name = next((name for name, span in space.items() if not span.choices), None)
    if found.method != "gp" or name is None:
        return None
    points = to_cube(space, [trial.params for trial in found.trials])
    values = _trial_values(found)
    line = np.tile(points[values.argmax()], (SURROGATE_POINTS, 1))
    line[:, list(space).index(name)] = np.linspace(0, 1, SURROGATE_POINTS)
    mean, spread, improvement = expected_improvement(fit_surrogate(points, values), line, values.max())
    return Surrogate(
        parameter=name,
        settings=tuple(from_cube(space, point)[name] for point in line),
        mean=tuple(mean),
        spread=tuple(spread),
        improvement=tuple(improvement),
    )
