"""Can the explanation be trusted?"""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.shap_stability.drivers import Describer
from auditkit.checks.shap_stability.evidence import Driver, ShapStability, Verdict
from auditkit.checks.shap_stability.ranking import LISTED, Ranking
from auditkit.checks.shap_stability.refits import Refits, refit
from auditkit.data.splits import thin
from auditkit.models.recipe import Recipe
from auditkit.results.records import Finding, Outcome
from auditkit.selection.budget import stand_in
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.ranks import families, rank_correlations

CORRELATED_ROWS = 2000


def _families(context: Context, refits: Refits) -> list[list[int]]:
    """Correlated columns share their credit by chance, so they count as one driver, named for the strongest."""
    table = context.dataset.table
    names = context.selection.audited.columns
    numeric = np.array([not table.columns[name].categorical for name in names])
    sample = thin(table, np.arange(len(table)), CORRELATED_ROWS, context.seed)
    correlated = np.abs(rank_correlations(table.matrix(names, sample))) >= SHARED.family
    order = np.argsort(-refits.importances.mean(axis=0), kind="stable")
    return families(correlated & np.outer(numeric, numeric), order)


def _drivers(
    names: tuple[str, ...], kin: list[list[int]], ranking: Ranking, by_family: Describer, by_column: Describer
) -> tuple[Driver, ...]:
    heads = []
    members = []
    for rank, place in enumerate(ranking.order):
        family = [names[column] for column in kin[place]]
        above_noise = bool(ranking.above_noise[place])
        heads.append(by_family.driver(place, family[0], family, above_noise=above_noise, in_detail=rank < LISTED))
        for column in kin[place][1:]:
            members.append(by_column.driver(column, names[column], family, above_noise=above_noise, in_detail=False))
    return (*heads, *members)


def _verdict(context: Context, ranking: Ranking) -> Verdict:
    if context.beats_chance:
        return "stable" if ranking.held else "unstable"
    return "no_signal" if context.selection.audited.estimate.enough else "too_few"


def _evidence(context: Context, recipe: Recipe) -> ShapStability:
    table = context.dataset.table
    refits = refit(context, recipe)
    kin = _families(context, refits)
    ranking = Ranking(refits.summed(kin), context.beats_chance)
    output, toward = table.task.explained_output(table.y)
    by_family = Describer(table, ranking.refits, output)
    drivers = _drivers(context.selection.audited.columns, kin, ranking, by_family, Describer(table, refits, output))
    return ShapStability(
        verdict=_verdict(context, ranking),
        exact=refits.exact,
        lighter=recipe is not context.selection.audited.recipe,
        refits=len(refits.halves),
        rows=len(refits.rows),
        toward=toward,
        drivers=drivers,
        swarm_limits=(float(by_family.edges[0]), float(by_family.edges[-1])),
        above_noise=int(ranking.above_noise.sum()),
        top=tuple(driver.name for driver in drivers[: ranking.held]),
        top_k=ranking.compared,
        overlap=ranking.overlap(ranking.compared),
        agreement=ranking.agreement,
        noise_level=refits.noise_level,
        tuned_overlap=ranking.tuned_overlap,
    )


def run(context: Context) -> Outcome:
    audited = context.selection.audited
    evidence = _evidence(context, stand_in(context.dataset, audited.recipe, audited.columns))
    # Fewer trees are noisier, so a ranking that holds with them holds. One that does not is judged again in full.
    if evidence.verdict == "unstable" and evidence.lighter:
        evidence = _evidence(context, audited.recipe)
    # A ranking that the rows cannot settle limits what may be said of the model, and is no fault in it.
    return evidence, [Finding(code="shap.unstable", severity="note")] if evidence.verdict == "unstable" else []
