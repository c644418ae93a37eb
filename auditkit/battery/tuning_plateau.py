"""Would more tuning help? Is the goal within reach?"""

from typing import Any, Literal

import numpy as np

from auditkit.battery.context import NO_MODEL, Context, Outcome, skipped
from auditkit.cutoffs import CUTOFFS
from auditkit.results.evidence import SearchSummary, TrialSummary, TuningPlateau
from auditkit.results.records import Finding, Parameter
from auditkit.search import Search
from auditkit.stats.scores import compare

FEWEST_TRIALS = 8
"""A main search shorter than this cannot show a plateau."""


def _plain(params: dict[str, Any]) -> dict[str, Parameter]:
    return {name: value if isinstance(value, Parameter) else str(value) for name, value in params.items()}


def _summary(found: Search, stage: str | None, floor: float) -> SearchSummary:
    default, tuned = found.default, found.tuned
    best_so_far = np.maximum.accumulate([found.start, *(trial.value for trial in found.trials)])
    return SearchSummary(
        model=default.recipe.name,
        stage=stage,
        space=default.recipe.space,
        start=found.start,
        trials=tuple(
            TrialSummary(
                sampler=trial.sampler,
                value=trial.value,
                folds=len(trial.score.folds),
                params=_plain(trial.params),
            )
            for trial in found.trials
        ),
        failed=found.failed,
        folds=found.folds,
        rows=found.rows,
        default=default.score.estimate(),
        tuned=tuned.score.estimate(tuned.optimism),
        gain=compare(tuned.score, default.score, tuned.optimism),
        flat_at=int(np.argmax(best_so_far >= best_so_far[-1] - floor / 2)),
        random_best=max((trial.value for trial in found.trials if trial.sampler == "random"), default=None),
        headroom=found.headroom,
        winner=_plain(tuned.recipe.settings),
    )


def _ceiling(searches: tuple[SearchSummary, ...]) -> float:
    """The most that tuning could be hoped to reach: the top of the best interval, plus what may be left."""
    return max(max(found.tuned.high, found.default.high) + found.headroom for found in searches)


def run(context: Context) -> Outcome:
    selection, dataset = context.selection, context.dataset
    if selection.search_error is not None:
        raise selection.search_error
    if not context.refittable:
        return skipped(NO_MODEL)
    if not selection.searches:
        return skipped("No search space is known for this model. Give one under tuning.space in the study.")
    floor, goal = selection.floor, dataset.study.goal
    first, last = (dataset.rounds[0][0], dataset.rounds[-1][0]) if len(dataset.rounds) > 1 else (None, None)
    searches = tuple(_summary(found, last, floor) for found in selection.searches)
    first_round = tuple(_summary(found, first, floor) for found in selection.first_round)
    reached = [max(found.tuned.value, found.default.value) for found in searches]
    left = max(value + found.headroom for value, found in zip(reached, searches, strict=True)) - max(reached)
    best = dataset.metric.best
    left = left if best is None else max(min(left, best - max(reached)), 0.0)
    main, leading = searches[0], searches[int(np.argmax(reached))]

    verdict: Literal["stop", "go_on", "undecided", "out_of_reach", "too_few"]
    if not main.tuned.enough:
        verdict = "too_few"
    elif leading.flat_at > CUTOFFS.plateau_share * len(leading.trials) and leading.gain.verdict == "better":
        verdict = "go_on"
    elif left > floor or len(main.trials) < FEWEST_TRIALS:
        verdict = "undecided"
    else:
        missed = context.against_goal(context.evaluation.headline) != "met"
        verdict = "out_of_reach" if goal is not None and missed and _ceiling(searches) < goal else "stop"

    findings = []
    if verdict in ("go_on", "undecided", "out_of_reach"):
        findings.append(Finding(code=f"tuning.{verdict}", severity="note"))
    if not selection.built_in and main.gain.verdict == "better":
        large = main.gain.value > floor
        findings.append(
            Finding(
                code="tuning.gain", severity="warning" if large else "note", estimates={"gain": main.gain}
            )
        )
    evidence = TuningPlateau(
        verdict=verdict,
        floor=floor,
        headroom=left,
        ceiling=_ceiling(searches),
        searches=searches,
        first_round=first_round,
        first_round_ceiling=_ceiling(first_round) if first_round else None,
    )
    return evidence, findings
