"""Would more tuning help? Is the goal within reach?"""

from collections.abc import Sequence

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.tuning_plateau.cutoffs import CUTOFFS
from auditkit.checks.tuning_plateau.evidence import Rival, SearchSummary, TuningPlateau, Verdict
from auditkit.checks.tuning_plateau.summaries import summary_of, surrogate_of
from auditkit.results.records import Finding, Outcome, Severity
from auditkit.selection.choice import Selection
from auditkit.selection.search import Candidate, Search
from auditkit.stats.metrics import Metric
from auditkit.stats.scores import compare, matters


def _reached(search: SearchSummary) -> float:
    return max(search.tuned.value, search.default.value)


def _capped(value: float, metric: Metric) -> float:
    return value if metric.best is None else min(value, metric.best)


def _headroom(searches: Sequence[SearchSummary], metric: Metric) -> float:
    """What more trials might add to the best score so far."""
    hoped = max(_reached(search) + search.headroom for search in searches)
    return max(_capped(hoped, metric) - max(map(_reached, searches)), 0.0)


def _ceiling(searches: Sequence[SearchSummary], others: Sequence[Candidate], metric: Metric) -> float:
    """The top of the best interval, with what the searches may have left."""
    tops = [max(search.tuned.high, search.default.high) + search.headroom for search in searches]
    tops += [candidate.estimate.high for candidate in others]
    return _capped(max(tops), metric)


def _ahead(selection: Selection) -> str | None:
    searched = [candidate for found in selection.searches.main for candidate in (found.default, found.tuned)]
    best = max(searched, key=lambda candidate: candidate.value)
    better = [rung for rung in selection.ladder if compare(rung.score, best.score).verdict == "better"]
    return max(better, key=lambda rung: rung.value).recipe.name if better else None


def _rival(own: Search, rival: Search, stage: str | None, floor: float) -> Rival:
    lead = compare(own.tuned.score, rival.tuned.score, own.tuned.optimism - rival.tuned.optimism)
    return Rival(search=summary_of(rival, stage, floor), lead=lead)


def _outgrown(context: Context, leading: SearchSummary) -> bool:
    sampled = leading.rows < max(len(fold.train) for fold in context.dataset.plan.working)
    return sampled and leading.gain.verdict == "worse"


def _out_of_trees(selection: Selection) -> bool:
    return max(selection.searches.main, key=lambda found: found.tuned.value).out_of_trees


def _verdict(context: Context, searches: Sequence[SearchSummary], ceiling: float) -> Verdict:
    main = searches[0]
    leading = max(searches, key=_reached)
    if not main.tuned.enough:
        return "too_few"
    if leading.gain.verdict == "better" and leading.flat_at > CUTOFFS.plateau_share * len(leading.trials):
        return "go_on"
    too_short = len(main.trials) < CUTOFFS.plateau_trials and not context.selection.searches.main[0].exhausted
    much_left = _headroom(searches, context.dataset.metric) > context.selection.floor
    if too_short or much_left or _outgrown(context, leading) or _out_of_trees(context.selection):
        return "undecided"
    goal = context.dataset.study.goal
    if goal is not None and ceiling < goal and context.evaluation.headline.against(goal) == "missed":
        return "out_of_reach"
    return "stop"


def _findings(context: Context, evidence: TuningPlateau) -> list[Finding]:
    findings = []
    if evidence.verdict in ("go_on", "undecided", "out_of_reach"):
        findings.append(Finding(code=f"tuning.{evidence.verdict}", severity="note"))
    gain = evidence.searches[0].gain
    as_given = not context.selection.built_in and not context.dataset.study.candidates
    if as_given and gain.verdict == "better":
        large = matters(gain, context.selection.audited.score, evidence.floor)
        severity: Severity = "warning" if large else "note"
        findings.append(Finding(code="tuning.gain", severity=severity, estimates={"gain": gain}))
    return findings


def _evidence(context: Context) -> TuningPlateau:
    selection = context.selection
    found = selection.searches
    metric = context.dataset.metric
    floor = selection.floor
    rounds = context.dataset.rounds
    last_stage = rounds[-1][0] if len(rounds) > 1 else None
    searches = tuple(summary_of(search, last_stage, floor) for search in found.main)
    first_round = tuple(summary_of(search, rounds[0][0], floor) for search in found.first_round)
    ceiling = _ceiling(searches, (*selection.ladder, *selection.own), metric)
    return TuningPlateau(
        verdict=_verdict(context, searches, ceiling),
        outgrown=_outgrown(context, max(searches, key=_reached)),
        out_of_trees=_out_of_trees(selection),
        floor=floor,
        headroom=_headroom(searches, metric),
        ceiling=ceiling,
        ahead=_ahead(selection),
        one_scale=True,
        searches=searches,
        first_round=first_round,
        first_round_ceiling=_ceiling(first_round, (), metric) if first_round else None,
        rivals=tuple(_rival(found.main[0], rival, last_stage, floor) for rival in found.rivals),
        surrogate=surrogate_of(found.main[0]),
    )


def run(context: Context) -> Outcome:
    searches = context.selection.searches
    if searches.error is not None:
        raise searches.error
    if not searches.main and context.dataset.study.candidates:
        return not_tested("The study asks for no candidate to be tuned."), []
    if not searches.main:
        return not_tested("No search space is known for this model. Give one under tuning.space in the study."), []
    evidence = _evidence(context)
    return evidence, _findings(context, evidence)
