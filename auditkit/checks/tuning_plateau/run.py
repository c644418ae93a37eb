"""Would more tuning help? Is the goal within reach?"""

from typing import Literal

import numpy as np

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.tuning_plateau.cutoffs import CUTOFFS
from auditkit.checks.tuning_plateau.evidence import Rival, SearchSummary, Surrogate, TrialSummary, TuningPlateau
from auditkit.models.surrogate import expected_improvement, fit_surrogate, from_cube, to_cube
from auditkit.results.records import Finding, Outcome, plain
from auditkit.selection.search import Search
from auditkit.stats.scores import compare
from auditkit.study.blocks import Range
from auditkit.study.paths import value_without_paths

SURROGATE_POINTS = 80


def _travelling(span: Range) -> Range:
    return span.model_copy(update={"choices": tuple(value_without_paths(span.choices))})


def _summary(found: Search, stage: str | None, floor: float) -> SearchSummary:
    default = found.default
    tuned = found.tuned
    best_so_far = np.maximum.accumulate([found.start, *(trial.value for trial in found.trials)])
    return SearchSummary(
        model=default.recipe.name,
        method=found.method,
        stage=stage,
        space={name: _travelling(span) for name, span in default.recipe.space.items()},
        start=found.start,
        trials=tuple(
            TrialSummary(
                sampler=trial.sampler,
                value=trial.value,
                folds=len(trial.score.folds),
                params=plain(trial.params),
            )
            for trial in found.trials
        ),
        failed=found.failed,
        folds=found.folds,
        rows=found.rows,
        default=default.estimate,
        tuned=tuned.estimate,
        gain=compare(tuned.score, default.score, tuned.optimism),
        flat_at=int(np.argmax(best_so_far >= best_so_far[-1] - floor / 2)),
        random_best=max((trial.value for trial in found.trials if trial.sampler == "random"), default=None),
        headroom=found.headroom,
        winner=plain(tuned.recipe.settings),
    )


def _surrogate(found: Search) -> Surrogate | None:
    space = found.default.recipe.space
    name = next((name for name, span in space.items() if not span.choices), None)
    if found.method != "gp" or name is None:
        return None
    points = to_cube(space, [trial.params for trial in found.trials])
    values = np.array([t.value for t in found.trials])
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


def _ceiling(searches: tuple[SearchSummary, ...]) -> float:
    """The most that tuning could be hoped to reach: the top of the best interval, plus what may be left."""
    return max(max(found.tuned.high, found.default.high) + found.headroom for found in searches)


def run(context: Context) -> Outcome:
    selection = context.selection
    dataset = context.dataset
    if selection.searches.error is not None:
        raise selection.searches.error
    if not selection.searches.main and dataset.study.candidates:
        return not_tested("The study asks for no candidate to be tuned."), []
    if not selection.searches.main:
        return not_tested("No search space is known for this model. Give one under tuning.space in the study."), []
    floor = selection.floor
    goal = dataset.study.goal
    first, last = (dataset.rounds[0][0], dataset.rounds[-1][0]) if len(dataset.rounds) > 1 else (None, None)
    searches = tuple(_summary(found, last, floor) for found in selection.searches.main)
    first_round = tuple(_summary(found, first, floor) for found in selection.searches.first_round)
    reached = [max(found.tuned.value, found.default.value) for found in searches]
    left = max(value + found.headroom for value, found in zip(reached, searches, strict=True)) - max(reached)
    best = dataset.metric.best
    left = left if best is None else max(min(left, best - max(reached)), 0.0)
    main = searches[0]
    leading = searches[int(np.argmax(reached))]
    sampled = main.rows < max(len(fold.train) for fold in dataset.plan.working)
    outgrown = sampled and leading.gain.verdict == "worse"

    verdict: Literal["stop", "go_on", "undecided", "out_of_reach", "too_few"]
    if not main.tuned.enough:
        verdict = "too_few"
    elif leading.flat_at > CUTOFFS.plateau_share * len(leading.trials) and leading.gain.verdict == "better":
        verdict = "go_on"
    elif (
        outgrown
        or left > floor
        or (len(main.trials) < CUTOFFS.plateau_trials and not selection.searches.main[0].exhausted)
    ):
        verdict = "undecided"
    else:
        missed = context.against_goal(context.evaluation.headline) != "met"
        verdict = "out_of_reach" if goal is not None and missed and _ceiling(searches) < goal else "stop"

    findings = []
    own = selection.searches.main[0].tuned
    if verdict in ("go_on", "undecided", "out_of_reach"):
        findings.append(Finding(code=f"tuning.{verdict}", severity="note"))
    if not selection.built_in and not dataset.study.candidates and main.gain.verdict == "better":
        large = main.gain.value > floor
        findings.append(
            Finding(code="tuning.gain", severity="warning" if large else "note", estimates={"gain": main.gain})
        )
    evidence = TuningPlateau(
        verdict=verdict,
        outgrown=outgrown,
        floor=floor,
        headroom=left,
        ceiling=_ceiling(searches),
        searches=searches,
        first_round=first_round,
        rivals=tuple(
            Rival(
                search=_summary(rival, last, floor),
                lead=compare(own.score, rival.tuned.score, own.optimism - rival.tuned.optimism),
            )
            for rival in selection.searches.rivals
        ),
        surrogate=_surrogate(selection.searches.main[0]),
        first_round_ceiling=_ceiling(first_round) if first_round else None,
    )
    return evidence, findings
