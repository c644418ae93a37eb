"""How often a model of shuffled labels is called better than chance."""

from auditkit.checks.context import Context
from benchmarks.runner import Resumable
from benchmarks.verdicts import populations as p
from benchmarks.verdicts.designs import BOOSTED, IN_GROUPS, LOGISTIC, RIDGE, Design, Record, calls
from benchmarks.verdicts.tables import by, rate, table

DESIGNS = {
    "Taiwan, 300 rows, logistic": Design(p.shuffled(p.rows(p.taiwan, 300)), LOGISTIC),
    "Bank, 800 rows, logistic": Design(p.shuffled(p.rows(p.bank, 800)), LOGISTIC),
    "Taiwan, 800 rows, boosted": Design(p.shuffled(p.rows(p.taiwan, 800)), BOOSTED),
    "Bikes, 50 days as groups, ridge": Design(p.shuffled(p.groups(p.bike_by_day, 50)), RIDGE, IN_GROUPS),
    "Taiwan, 300 rows, built-in": Design(p.shuffled(p.rows(p.taiwan, 300)), None, share=0.2),
}


def beats_chance(context: Context) -> Record:
    return {"better": context.beats_chance}


def shuffled_run(name: str, seed: int) -> Record:
    design = DESIGNS[name]
    return {"design": name, **design.inspect(design.sampler(seed)[0], seed, beats_chance)}


def report(runner: Resumable) -> str:
    records = runner.map(shuffled_run, calls(DESIGNS, 1.5 * runner.runs))
    rows = [[name, rate(run["better"] for run in runs)] for name, runs in by(records, "design").items()]
    return table(["Design", "Called better than chance"], rows)
