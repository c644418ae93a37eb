"""The paired comparison, where two sets of columns or two models are equal, or differ by a known amount."""

import numpy as np
import pandas as pd

from auditkit.checks.context import Context
from auditkit.selection.choice import try_out
from auditkit.stats.scores import compare
from benchmarks.runner import Resumable
from benchmarks.verdicts import populations as p
from benchmarks.verdicts.designs import BOOSTED, IN_GROUPS, IN_TIME, LOGISTIC, RIDGE, Design, Record, calls
from benchmarks.verdicts.tables import Records, by, rate, table

DESIGNS = {
    "Taiwan, 300 rows, logistic": Design(p.rows(p.taiwan, 300), LOGISTIC),
    "Bank, 800 rows, logistic": Design(p.rows(p.bank, 800), LOGISTIC),
    "Taiwan, 800 rows, boosted": Design(p.rows(p.taiwan, 800), BOOSTED),
    "Bikes, 800 rows, ridge": Design(p.rows(p.bike, 800), RIDGE),
    "Bikes, 50 days as groups, ridge": Design(p.groups(p.bike_by_day, 50), RIDGE, IN_GROUPS),
    "Generated series, 2,400 rows, logistic": Design(p.stretch(p.wandering, 2400), LOGISTIC, IN_TIME),
}
ADDED = ("gain", "a", "b")
EQUAL_LINK = 0.25
FLOOR_RUNS = 3
SEARCH_RUNS = 10
SEARCH_STEPS = 3
SEARCH_SEED = 10_000


def _with_columns(sample: pd.DataFrame, seed: int, link: float) -> pd.DataFrame:
    """Noise with a trace of the target: `link` of it in one column, and an equal amount in two more."""
    rng = np.random.default_rng([seed, 6])
    target = (sample.y - sample.y.mean()) / sample.y.std()
    links = dict(zip(ADDED, (link, EQUAL_LINK, EQUAL_LINK), strict=True))
    return sample.assign(**{name: tie * target + rng.standard_normal(len(sample)) for name, tie in links.items()})


def _differences(context: Context) -> Record:
    audited = context.selection.audited
    base = tuple(name for name in audited.columns if name not in ADDED)
    without = context.audited_on(base)
    gain, first, second = (context.audited_on((*base, name)) for name in ADDED)
    found = {"gain": compare(gain, without), "sets": compare(first, second)}
    if "Classifier" in audited.recipe.name:
        twin = try_out(context.dataset, context.engine, audited.recipe.reseeded(context.seed + 1), base)
        found["models"] = compare(twin.score, without)
    return {key: difference.model_dump() for key, difference in found.items()}


def differences_of(design: Design, seed: int, link: float) -> Record:
    return design.inspect(_with_columns(design.sampler(seed)[0], seed, link), seed, _differences)


def gain_run(name: str, seed: int, link: float) -> Record:
    return {"design": name, **differences_of(DESIGNS[name], seed, link)}


def floor_and_link(name: str) -> tuple[float, float]:
    """The noise floor that audits state, and the link that gains about as much. A gain grows as the link's square."""
    design = DESIGNS[name]

    def stated(context: Context) -> Record:
        return {"floor": context.selection.floor}

    floor = np.mean([design.inspect(design.sampler(seed)[0], seed, stated)["floor"] for seed in range(FLOOR_RUNS)])
    link = 0.4
    for step in range(SEARCH_STEPS):
        first = SEARCH_SEED + step * SEARCH_RUNS
        gain = np.mean([gain_run(name, seed, link)["gain"]["value"] for seed in range(first, first + SEARCH_RUNS)])
        link *= (floor / max(gain, floor / 5)) ** 0.5
    return float(floor), float(link)


def _row(name: str, runs: Records) -> list[str]:
    called = [[run[key]["verdict"] in ("better", "worse") for run in runs if key in run] for key in ("sets", "models")]
    return [
        name,
        *map(rate, called),
        rate(run["gain"]["low"] <= run["truth"] <= run["gain"]["high"] for run in runs),
        f"{np.mean([run['truth'] / run['floor'] for run in runs]):.2f}",
        rate(run["gain"]["verdict"] == "better" for run in runs),
    ]


def report(runner: Resumable) -> str:
    planned = dict(zip(DESIGNS, runner.map(floor_and_link, [(name,) for name in DESIGNS]), strict=True))
    records = runner.map(gain_run, [(name, seed, planned[name][1]) for name, seed in calls(DESIGNS, 1.5 * runner.runs)])
    for name in DESIGNS:
        runs = [record for record in records if record["design"] == name]
        # The mean over many samples is the expected gain that each interval claims to cover.
        truth = np.mean([run["gain"]["value"] for run in runs])
        for run in runs:
            run.update(truth=truth, floor=planned[name][0])
    header = ["Design", "Equal sets differ", "Equal models differ", "Gain covered", "Gain ÷ floor", "Gain found"]
    return table(header, [_row(name, runs) for name, runs in by(records, "design").items()])
