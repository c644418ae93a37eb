"""Whole audits at the default effort, checked against fresh rows from the same world."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from auditkit.checks import baseline, pr_threshold, shap_stability, tuning_plateau
from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.context import Context
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.checks.shap_stability.evidence import ShapStability
from auditkit.checks.tuning_plateau.evidence import TuningPlateau
from auditkit.data.dataset import Dataset, Holdout
from auditkit.data.table import Column, Table
from auditkit.engine.core import Engine
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Recipe
from auditkit.selection.choice import Selection
from auditkit.selection.evaluation import evaluate
from auditkit.selection.search import search
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import Scored
from auditkit.stats.thresholds import sweep
from benchmarks.verdicts.designs import DESIGNS, Design

FRESH_ROWS = 40_000
FRESH_FITS = 10
COSTS = {"false_positive": 1, "false_negative": 4}


def _batch(dataset: Dataset, frame: pd.DataFrame) -> Batch:
    like = dataset.table.columns
    columns = {name: Column(frame[name], frame[name], like[name].categorical) for name in dataset.features}
    rows = np.arange(len(frame))
    return Batch(
        Table(dataset.table.task, columns, frame.y.to_numpy(), np.ones(len(rows)), rows),
        dataset.features,
        rows,
    )


def _on_fresh(recipe: Recipe, train: Batch, fresh: Batch) -> Scored:
    answer = recipe.fit(train).predict(fresh)
    return Scored(fresh.y, np.ones(len(fresh.y)), fresh.rows, answer.score, answer.label, answer.probabilities)


def _covers(estimate: Estimate | None, truth: float) -> list[float] | None:
    return None if estimate is None else [estimate.low <= truth <= estimate.high, estimate.high - estimate.low]


def _context(dataset: Dataset, holdout: Holdout | None, engine: Engine) -> Context:
    selection = Selection(dataset, engine, [])
    return Context(
        dataset, selection, engine, engine.begin(lambda: evaluate(dataset, holdout, selection, engine, None))
    )


def _threshold(context: Context, final: Scored) -> dict[str, Any]:
    evidence = pr_threshold.CHECK.run(context)[0]
    assert isinstance(evidence, PrThreshold)
    chosen = evidence.points[0]
    assert chosen.cost is not None
    flags, positive = final.score >= chosen.threshold, final.y == 1
    cost = np.mean(COSTS["false_positive"] * (flags & ~positive) + COSTS["false_negative"] * (~flags & positive))
    return {
        "precision": _covers(chosen.precision, positive[flags].mean()) if flags.any() else None,
        "recall": _covers(chosen.recall, flags[positive].mean()),
        "regret": float(cost - sweep(final, 1000).cost(**COSTS).min()) / chosen.cost.margin,
    }


def _expected(design: Design, context: Context, fresh: Batch, seed: int) -> float:
    """The recipe's mean score when it is trained on new tables of the folds' sizes."""
    dataset, scores = context.dataset, []
    for k in range(FRESH_FITS):
        size = len(dataset.plan.folds[k % len(dataset.plan.folds)].train)
        train = _batch(dataset, design.world.draw(size, 10**8 + seed * FRESH_FITS + k).frame)
        part = Batch(fresh.table, fresh.names, fresh.rows[k % 4 :: 4])
        scores.append(dataset.metric.value(_on_fresh(context.selection.audited.recipe, train, part)))
    return float(np.mean(scores))


def audit_run(name: str, seed: int, longer: bool = False) -> dict[str, Any]:
    """With `longer`, a verdict of "stop" is tested by searching with ten times the budget."""
    design = DESIGNS[name]
    with warnings.catch_warnings(action="ignore"), Engine(1, cache=False) as engine:
        dataset, holdout = design.dataset(design.draw(seed).frame, seed, threshold={"costs": COSTS})
        context = _context(dataset, holdout, engine)
        selection, headline = context.selection, context.evaluation.headline
        fresh = _batch(dataset, design.world.draw(FRESH_ROWS, 10**7 + seed).frame)
        train = Batch(dataset.table, dataset.features, np.arange(len(dataset.table)))
        final = _on_fresh(selection.audited.recipe, train, fresh)
        truth = dataset.metric.value(final) if holdout else _expected(design, context, fresh, seed)
        tuning = tuning_plateau.CHECK.run(context)[0]
        assert isinstance(tuning, TuningPlateau)
        record = {
            "design": name, "headline": _covers(headline, truth), "bias": headline.value - truth,
            "floor": selection.floor, "tuning": tuning.verdict, "model": selection.audited.recipe.name,
        }  # fmt: skip
        if dataset.table.task.name == "binary":
            record |= _threshold(context, final)
        if longer and tuning.verdict == "stop":
            again = [
                search(dataset, engine, found.default, 10 * len(found.trials), "tpe")
                for found in selection.searches.main
            ]
            best = [
                max(
                    (entry for found in searches for entry in (found.default, found.tuned)),
                    key=lambda entry: entry.value,
                )
                for searches in (selection.searches.main, again)
            ]
            before, after = (dataset.metric.value(_on_fresh(entry.recipe, train, fresh)) for entry in best)
            record["longer"] = (after - before) / selection.floor
    return record


def shuffled_run(name: str, seed: int) -> dict[str, Any]:
    design = DESIGNS[name]
    with warnings.catch_warnings(action="ignore"), Engine(1, cache=False) as engine:
        context = _context(*design.dataset(design.shuffled(seed), seed), engine)
        ladder = baseline.CHECK.run(context)[0]
        ranking = shap_stability.CHECK.run(context)[0]
    assert isinstance(ladder, Baseline) and isinstance(ranking, ShapStability)
    return {"design": name, "better": ladder.skill.verdict == "better", "stable": ranking.verdict == "stable"}
