"""Did each round of features earn its place? With no rounds: how few columns match them all?"""

import numpy as np

from auditkit.checks.check import NO_MODEL, not_tested
from auditkit.checks.context import Context
from auditkit.checks.feature_rounds.evidence import Configuration, FeatureRounds, Stage, Subset
from auditkit.engine.core import design_of
from auditkit.engine.job import Job
from auditkit.models.builtin import probe
from auditkit.results.records import Finding, Outcome
from auditkit.selection.budget import stand_in
from auditkit.stats.scores import Score, compare

MOST_SUBSETS = 4


def _declared(context: Context) -> FeatureRounds:
    rounds = context.dataset.rounds
    selection = context.selection
    scores = context.engine.each(context.audited_on, [columns for _, columns in rounds])
    stages = []
    for place, ((name, columns), score) in enumerate(zip(rounds, scores, strict=True)):
        earlier = rounds[place - 1][1] if place else ()
        estimate = context.estimate(score)
        stages.append(
            Stage(
                name=name,
                added=tuple(column for column in columns if column not in earlier),
                columns=len(columns),
                score=estimate,
                gain=compare(score, scores[place - 1]) if place else None,
                goal=context.against_goal(estimate),
            )
        )
    configurations = [
        Configuration(
            stage=stage,
            model=candidate.recipe.name,
            tuned=candidate.tuned,
            score=(estimate := candidate.estimate),
            goal=context.against_goal(estimate),
        )
        for stage, searches in (
            (rounds[0][0], selection.searches.first_round),
            (rounds[-1][0], selection.searches.main),
        )
        for found in searches
        for candidate in (found.default, found.tuned)
    ]
    evidence = FeatureRounds(stages=tuple(stages), configurations=tuple(configurations))
    if (last := selection.own_search) is None:
        return evidence
    first = selection.searches.first_round[selection.searches.main.index(last)]
    split = {
        "split_model": last.default.recipe.name,
        "from_features": compare(last.default.score, first.default.score),
        "from_tuning": compare(last.tuned.score, last.default.score, last.tuned.optimism),
    }
    return evidence.model_copy(update=split)


def _fewest_columns(context: Context) -> FeatureRounds:
    dataset = context.dataset
    engine = context.engine
    audited = context.selection.audited
    table = dataset.table
    folds = context.curve_plan.folds
    names = dataset.plain()
    usages = [
        fit.usage for fit in engine.fits(Job(probe(table.task, context.seed), table, names, fold) for fold in folds)
    ]
    orders = [np.argsort(-usage, kind="stable") for usage in usages]
    sizes = sorted(
        {round(len(names) ** (step / MOST_SUBSETS)) for step in range(MOST_SUBSETS)} - {len(audited.columns)}
    )

    recipe = stand_in(dataset, audited.recipe, audited.columns)

    def on_top(size: int) -> Score:
        tops = [tuple(names[place] for place in sorted(order[:size])) for order in orders]
        jobs = [Job(recipe, table, top, fold) for top, fold in zip(tops, folds, strict=True)]
        return Score(dataset.metric, engine.parts(jobs), design_of(table, folds))

    whole = engine.score(recipe, table, audited.columns, context.curve_plan, dataset.metric)
    subsets = [
        Subset(columns=size, score=context.estimate(score), against_all=compare(score, whole))
        for size, score in zip([*sizes, len(audited.columns)], [*engine.each(on_top, sizes), whole], strict=True)
    ]
    # A subset is enough only if every larger one is too, its loss is within the floor, and its interval
    # rules out losing half of what the model gains over a constant guess.
    enough = None
    for subset in reversed(subsets[:-1]):
        if (
            subset.against_all.verdict in ("worse", "too_few")
            or -subset.against_all.value > context.selection.floor / 2
        ):
            break
        if -subset.against_all.low > (whole.value - context.selection.constant.value) / 2:
            break
        enough = subset
    overall = np.argsort(-np.sum(usages, axis=0), kind="stable")[: enough.columns if enough else 0]
    leading = tuple(names[place] for place in overall)
    return FeatureRounds(
        subsets=tuple(subsets),
        subset_folds=context.fewer_folds,
        lighter=recipe is not audited.recipe,
        enough=enough,
        leading=leading,
    )


def run(context: Context) -> Outcome:
    headline = context.evaluation.headline
    goal = context.against_goal(headline)
    findings = list[Finding]()
    if goal in ("missed", "too_close"):
        findings.append(Finding(code=f"goal.{goal}", severity="warning" if goal == "missed" else "note"))
    if not context.refittable:
        return not_tested(NO_MODEL), findings
    if not context.dataset.plain():
        return not_tested("The model takes no column of numbers or categories that could be ranked."), findings
    evidence = _declared(context) if len(context.dataset.rounds) > 1 else _fewest_columns(context)
    findings += [
        Finding(
            code="rounds.harmful" if stage.gain.verdict == "worse" else "rounds.no_gain",
            severity="note",
            columns=stage.added,
            estimates={"gain": stage.gain},
            facts={"round": stage.name},
        )
        for stage in evidence.stages
        if stage.gain is not None and stage.gain.verdict in ("worse", "none")
    ]
    return evidence.model_copy(update={"goal": goal}), findings
