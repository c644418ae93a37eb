"""Find segments where the audited model does worse than the champion."""

import numpy as np
from sklearn.isotonic import IsotonicRegression

from auditkit.checks.champion.cutoffs import CUTOFFS
from auditkit.checks.champion.evidence import Setback
from auditkit.checks.samples import part_of, search_and_confirm_rows
from auditkit.data.task import Task
from auditkit.segmenting.bands import band_all
from auditkit.segmenting.records import Rule
from auditkit.segmenting.rules import search_rules
from auditkit.selection.duel import Duel
from auditkit.selection.evaluation import Judged
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import difference, margin, ratio_terms
from auditkit.stats.metrics import Scored

MOST_RULES = 3
SMALLEST_SHARE = 0.02


def _squared_errors(rows: Scored) -> Array:
    """Two classes' scores are first made chances, so that neither their scale nor class weights count as error."""
    if rows.score.ndim == 2:
        return rows.squared_errors(rows.score)
    chances = IsotonicRegression().fit_transform(rows.score.astype(float), rows.y, sample_weight=rows.weights)
    return rows.squared_errors(chances)


def _losses(new: Scored, old: Scored, task: Task) -> tuple[Array, Array]:
    if task.name == "binary" or (new.probabilities and old.probabilities):
        return _squared_errors(new), _squared_errors(old)
    return task.misses(new), task.misses(old)


def _confirmed(rule: Rule, confirm: Judged, new: Array, old: Array, tests: int) -> Setback | None:
    inside = rule.holds(confirm.column)
    rows = confirm.scored.take(inside)
    if not old[inside].any():
        return None
    excess, terms = ratio_terms(rows.weights * (new - old)[inside], rows.weights, rows.units)
    gain = difference(-excess, margin(terms * np.sqrt(confirm.inflation), tests=tests), len(rows.y))
    before = float(np.average(old[inside], weights=rows.weights))
    if gain.verdict != "worse" or excess < CUTOFFS.setback_growth * before:
        return None
    growth = Estimate(value=excess / before, low=-gain.high / before, high=-gain.low / before)
    return Setback(rule=rule, share=float(inside.mean()), growth=growth)


def setbacks(duel: Duel, task: Task, columns: tuple[str, ...], seed: int) -> tuple[Setback, ...] | None:
    searched, confirming = search_and_confirm_rows(duel.judged.scored, task, seed)
    if not columns or min(len(searched), len(confirming)) < 4 * SHARED.judge_rows:
        return None
    new, old = _losses(duel.judged.scored, duel.old_rows, task)
    search = part_of(duel.judged, searched)
    confirm = part_of(duel.judged, confirming)
    fewest = max(SHARED.judge_rows, round(SMALLEST_SHARE * len(searched)))
    excess = (new - old)[searched]
    bands = band_all(columns, search.column)
    # Without the floor, rows where a better model merely gains nothing would crowd out those where it loses.
    rules = search_rules(bands, [excess], search.scored.weights, fewest, MOST_RULES, floor=0.0)
    found = (_confirmed(rule, confirm, new[confirming], old[confirming], len(rules)) for rule in rules)
    return tuple(filter(None, found))
