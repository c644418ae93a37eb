"""What each of the study's rounds of features added, and what tuning added."""

from auditkit.checks.context import Context
from auditkit.checks.feature_rounds.evidence import Configuration, FeatureRounds, Stage
from auditkit.selection.search import Search
from auditkit.stats.scores import compare


def _stages(context: Context) -> tuple[Stage, ...]:
    rounds = context.dataset.rounds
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
    return tuple(stages)


def _configurations(context: Context, stage: str, searches: tuple[Search, ...]) -> tuple[Configuration, ...]:
    return tuple(
        Configuration(
            stage=stage,
            model=candidate.recipe.name,
            tuned=candidate.tuned,
            score=candidate.estimate,
            goal=context.against_goal(candidate.estimate),
        )
        for found in searches
        for candidate in (found.default, found.tuned)
    )


def by_round(context: Context) -> FeatureRounds:
    stages = _stages(context)
    searches = context.selection.searches
    configurations = _configurations(context, stages[0].name, searches.first_round)
    configurations += _configurations(context, stages[-1].name, searches.main)
    last = context.selection.own_search
    if last is None:
        return FeatureRounds(stages=stages, configurations=configurations)
    first = searches.first_round[searches.main.index(last)]
    return FeatureRounds(
        stages=stages,
        configurations=configurations,
        split_model=last.default.recipe.name,
        from_features=compare(last.default.score, first.default.score),
        from_tuning=compare(last.tuned.score, last.default.score, last.tuned.optimism),
    )
