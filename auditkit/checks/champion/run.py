"""Should this model replace the one in use? Both are judged on the same rows, so their noise largely cancels."""

from auditkit.checks.champion.decisions import Judge, labelled_alike, new_line, old_line
from auditkit.checks.champion.evidence import Comparison, Decision, Gains, Reason, Side, Swaps
from auditkit.checks.champion.setbacks import setbacks
from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.data.task import Task
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.selection.duel import Duel
from auditkit.stats.calibration import calibration_error, probability_bins
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import ratio
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import compare


def applies(context: Context) -> NotRun | None:
    return not_applicable("The study names no model in use to compare with.") if context.duel is None else None


def _side(score: Estimate, rows: Scored, task: Task, inflation: float) -> Side:
    forecast = task.forecast(rows)
    error = None
    bias = None
    if not task.classifies:
        bias = ratio(rows.weights * (forecast.score - rows.y), rows.weights, rows.units, inflation, share=False)
    elif rows.probabilities:
        error = calibration_error(forecast, probability_bins(forecast.score), inflation)
    return Side(score=score, calibration_error=error, bias=bias)


def _decisions(context: Context, duel: Duel) -> tuple[Side, Side, Gains | None, Swaps]:
    task = context.dataset.table.task
    rows = duel.judged.scored
    new = _side(duel.new.estimate(duel.optimism), rows, task, duel.judged.inflation)
    old = _side(duel.old.estimate(), duel.old_rows, task, duel.judged.inflation)
    threshold = context.threshold
    if threshold is None:
        excess = task.misses(rows) - task.misses(duel.old_rows)
        return new, old, None, Swaps(gained=int((excess < 0).sum()), lost=int((excess > 0).sum()))
    judge = Judge(rows, duel.judged.inflation, context.dataset.study.threshold.costs)
    ours = new_line(context, duel, threshold)
    theirs, source = old_line(context, duel, ours)
    new = new.model_copy(update=judge.figures(ours))
    old = old.model_copy(update=judge.figures(theirs))
    return new, old, judge.gains(ours, theirs, source), judge.swaps(ours, theirs)


def _suffices(gain: Difference, margin: float | None) -> bool:
    return gain.verdict == "better" if margin is None else gain.against(margin) == "met"


def _decide(duel: Duel, gain: Difference, saving: Difference | None, margin: float | None) -> tuple[Decision, Reason]:
    if not _suffices(gain, margin):
        missed = gain.verdict == "worse" if margin is None else gain.against(margin) == "missed"
        by_margin = margin is not None and not (missed and gain.verdict == "worse")
        return "keep" if missed else "too_close", "margin" if by_margin else "score"
    if (
        duel.unexplained
        and duel.as_it_came
        and not _suffices(compare(duel.new, duel.as_it_came, duel.optimism), margin)
    ):
        return "too_close", "seen"
    if saving is not None and saving.verdict == "worse":
        return "too_close", "cost"
    return "switch", "score"


def _findings(found: Comparison) -> list[Finding]:
    """A real gain that falls short of the study's margin is told by the pass mark."""
    if found.decision == "switch" or (found.reason == "margin" and found.gain.verdict == "better"):
        return []
    if (found.decision, found.reason) == ("keep", "score"):
        return [Finding(code="champion.worse", severity="critical", estimates={"gain": found.gain})]
    kind = found.reason if found.reason in ("cost", "seen") else None
    return [Finding(code="champion.too_close", severity="warning", kind=kind, estimates={"gain": found.gain})]


def run(context: Context) -> Outcome:
    duel = context.duel(context.evaluation) if context.duel else None
    if duel is None:
        return not_tested("The model in use has scored too few of the rows that are judged."), []
    duel = labelled_alike(context, duel)
    dataset = context.dataset
    scores = duel.champion.scores
    margin = dataset.study.pass_marks.champion_gain
    gain = compare(duel.new, duel.old, duel.optimism)
    new, old, gains, swaps = _decisions(context, duel)
    decision, reason = _decide(duel, gain, gains.cost if gains else None, margin)
    named = [*dataset.plain(), *dataset.study.subgroups, *dataset.study.protected]
    evidence = Comparison(
        name=", ".join(scores.names) if scores else duel.champion.recipe.name,
        origin=duel.origin,
        turned_round=bool(scores and scores.higher_is_safer),
        rows=len(duel.old_rows.y),
        new=new,
        old=old,
        gain=gain,
        margin=margin,
        decision=decision,
        reason=reason,
        as_it_came=duel.as_it_came.estimate() if duel.as_it_came else None,
        at_threshold=gains,
        swaps=swaps,
        setbacks=setbacks(duel, dataset.table.task, tuple(dict.fromkeys(named)), context.seed),
    )
    return evidence, _findings(evidence)
