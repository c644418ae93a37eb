"""How does each driver act, and does it keep the direction that the study declares?"""

from typing import Literal

from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.checks.effects.cutoffs import CUTOFFS
from auditkit.checks.effects.evidence import Direction, DirectionVerdict, Driver, Effects, Shape
from auditkit.checks.examining import REFUSED, Examiner
from auditkit.examination.records import Effect, Move
from auditkit.results.records import Finding, Outcome

MOST_INTERACTIONS = 3


def _size(move: Move | None) -> float:
    return 0.0 if move is None else abs(move.size.value)


def _is_large(move: Move | None, least: float) -> bool:
    return move is not None and move.size.verdict in ("better", "worse") and _size(move) >= least


def _shape(effect: Effect) -> Shape:
    if effect.categorical:
        return "levels"
    if effect.rise is None and effect.fall is None:
        return "flat"
    ripple = min(CUTOFFS.ripple_share * _size(effect.span), CUTOFFS.reversal * effect.spread)
    if _size(effect.fall) < ripple:
        return "up"
    return "down" if _size(effect.rise) < ripple else "mixed"


def _judge(effect: Effect, declared: Literal["up", "down"]) -> Direction:
    reversal = effect.fall if declared == "up" else effect.rise
    advance = effect.rise if declared == "up" else effect.fall
    against = effect.falling if declared == "up" else effect.rising
    # Trees ripple about any trend, but a small effect that only goes the wrong way is a wrong sign.
    least = CUTOFFS.steady_reversal if advance is None else CUTOFFS.reversal
    verdict: DirectionVerdict = "mostly" if against else "holds"
    if _is_large(reversal, least * effect.spread):
        verdict = "broken"
    return Direction(column=effect.column, declared=declared, verdict=verdict, reversal=reversal, against=against)


def _directions(context: Context, effects: tuple[Effect, ...]) -> tuple[Direction, ...]:
    by_column = {effect.column: effect for effect in effects}
    directions = []
    for name, declared in context.dataset.study.monotonic.items():
        if name in by_column:
            directions.append(_judge(by_column[name], declared))
        elif name in context.selection.audited.columns:
            directions.append(Direction(column=name, declared=declared, verdict="too_few"))
        else:
            directions.append(Direction(column=name, declared=declared, verdict="unused"))
    return tuple(directions)


def _scale(context: Context, probabilities: bool) -> Literal["probability", "score", "target"]:
    if not context.dataset.table.task.classifies:
        return "target"
    return "probability" if probabilities else "score"


def run(context: Context) -> Outcome:
    if not context.dataset.plain(context.selection.audited.columns):
        return not_applicable("The model takes no column of numbers or categories."), []
    answers, examined = Examiner.of(context).effects()
    if answers.refused:
        return not_tested(REFUSED), []
    directions = _directions(context, answers.effects)
    broken = [direction.column for direction in directions if direction.verdict == "broken"]
    effects = sorted(answers.effects, key=lambda effect: effect.column not in broken)
    interactions = [entry for entry in answers.interactions if entry.share.value >= CUTOFFS.interaction_share]
    evidence = Effects(
        examined=examined,
        scale=_scale(context, answers.probabilities),
        drivers=tuple(Driver(**dict(effect), shape=_shape(effect)) for effect in effects),
        interactions=tuple(interactions[:MOST_INTERACTIONS]),
        directions=directions,
    )
    return evidence, [Finding(code="effects.not_monotonic", severity="warning", columns=(name,)) for name in broken]
