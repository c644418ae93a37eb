"""The paired comparison, on tables where two feature sets or models are equal or differ by a known amount."""

import warnings
from typing import Any

import numpy as np

from auditkit.engine.core import Engine
from auditkit.models.builtin import boosting, ladder, probe
from auditkit.selection.choice import try_out
from auditkit.stats.estimates import Difference
from auditkit.stats.scores import Score, compare
from benchmarks.verdicts.designs import DESIGNS

SEARCH_RUNS = 16
SEARCH_STEPS = 3
EQUAL_LINK = 0.4


def _differences(name: str, seed: int, link: float, linear: bool, equals: bool) -> dict[str, Difference]:
    """Further columns carry a share of the world's noise: one correlated with it at `link`, and two equally."""
    design, rng = DESIGNS[name], np.random.default_rng([seed, 6])
    draw = design.draw(seed)
    extra = {
        column: tie * draw.noise + np.sqrt(1 - tie**2) * rng.standard_normal(design.rows)
        for column, tie in (("gain", link), ("a", EQUAL_LINK), ("b", EQUAL_LINK))
    }
    with warnings.catch_warnings(action="ignore"), Engine(1, cache=False) as engine:
        dataset, _ = design.dataset(draw.frame.assign(**extra), seed)
        base = tuple(column for column in dataset.features if column not in extra)
        recipe = ladder(dataset.table.task, design.rows, seed)[0] if linear else probe(dataset.table.task, seed)

        def adding(*more: str) -> Score:
            return try_out(dataset, engine, recipe, (*base, *more)).score

        found = {"gain": compare(adding("gain"), adding())}
        if equals:
            found["sets"] = compare(adding("a"), adding("b"))
            params = {**probe(dataset.table.task, seed).params, "subsample": 0.6, "colsample_bytree": 0.6}
            first, second = (boosting(seed + k).trial(params) for k in (0, 1))
            found["models"] = compare(*(try_out(dataset, engine, twin, base).score for twin in (first, second)))
    return found


def link_for(name: str, linear: bool, floor: float) -> float:
    """The link at which the true gain is about `floor`. The gain grows nearly as the square of the link."""
    link = 0.4
    for step in range(SEARCH_STEPS):
        runs = range(10**5 + step * SEARCH_RUNS, 10**5 + (step + 1) * SEARCH_RUNS)
        runs = runs[: max(round(len(runs) * DESIGNS[name].share), 4)]
        gain = np.mean([_differences(name, seed, link, linear, False)["gain"].value for seed in runs])
        link = float(np.clip(link * (floor / max(float(gain), floor / 5)) ** 0.45, 0.02, 0.98))
    return link


def gain_run(name: str, seed: int, link: float, linear: bool) -> dict[str, Any]:
    found = _differences(name, seed, link, linear, True)
    return {"design": name, "linear": linear, **{key: entry.model_dump() for key, entry in found.items()}}
