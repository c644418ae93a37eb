"""How often planted faults are named, and how often honest tables are accused."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

import auditkit
from auditkit.display.text import point, shorten
from auditkit.results import Results
from auditkit.results.records import Finding
from benchmarks.runner import Resumable
from benchmarks.verdicts import real
from benchmarks.verdicts.faults import FAULTS, Planted
from benchmarks.verdicts.real import Host
from benchmarks.verdicts.reference import USERS_MODELS, dominance, strength, users_model
from benchmarks.verdicts.tables import Records, by, rate, table
from benchmarks.verdicts.worlds import varied

STRONG = 3.0
DOMINANT = 1.7
"""A table has a dominant driver when losing one column multiplies the error by this."""
EASY = 0.01
"""The error under which a table is all but solved."""
MOST_DRAWS = 12


def audit(planted: Planted, task: str, model: str, whole: bool) -> Results:
    """With the defaults. Unless `whole`, the leakage check alone."""
    frame = planted.frame
    cut = planted.test_from
    return auditkit.audit(
        None if model == "built-in" else users_model(model, task, planted),
        frame[:cut],
        "y",
        test=None if cut is None else frame[cut:],
        task=task,
        only=[] if whole else ["leakage_ablation"],
        n_jobs=1,
        cache=False,
        **planted.settings,
    ).results


def raised(results: Results) -> list[Finding]:
    return [finding for finding in results.findings if finding.severity != "note"]


def names_it(planted: Planted, results: Results) -> bool:
    naming = [finding for finding in raised(results) if finding.code in (planted.code, planted.also)]
    return bool(naming) and set(planted.columns) <= {name for finding in naming for name in finding.columns}


def _model_for(planted: Planted, whole: bool, rng: np.random.Generator) -> str:
    """Half of the whole audits are of the built-in models, which alone take derived columns."""
    if "derive" in planted.settings or (whole and not planted.reader and rng.random() < 0.5):
        return "built-in"
    return str(rng.choice(USERS_MODELS))


def planted_run(number: int, whole: bool) -> dict[str, Any]:
    """The faults take turns. Tables and powers are drawn until the fault cuts the error threefold."""
    kind = list(FAULTS)[number % len(FAULTS)]
    rng = np.random.default_rng([number, whole, 4])
    set_aside = (number + number // len(FAULTS)) % 3 == 2
    tables = real.names(set_aside)
    if kind == "one class given away":
        # No table with several classes is among those set aside.
        set_aside = False
        tables = [name for name in real.names(set_aside) if real.sample(name, 0, shuffled=True).task == "multiclass"]
    for name in rng.choice(tables, MOST_DRAWS):
        host = real.sample(str(name), number, shuffled=True)
        planted = FAULTS[kind](host, rng.uniform(0.3, 1), rng)
        if (factor := strength(host, planted)) >= STRONG:
            break
    else:
        return {}
    model = _model_for(planted, whole, rng)
    record = {"kind": kind, "table": str(name), "set_aside": set_aside, "model": model, "strength": factor}
    try:
        results = audit(planted, host.task, model, whole)
    except auditkit.InputError as refusal:
        return {**record, "named": planted.refusal is not None and planted.refusal in str(refusal), "raised": []}
    codes = [[finding.code, finding.kind, *finding.columns] for finding in raised(results)]
    return {**record, "named": names_it(planted, results), "raised": codes}


def _kind_of_table(host: Host) -> str:
    growth, error = dominance(host)
    return "A dominant driver, or all but solved" if growth >= DOMINANT or error < EASY else "No dominant driver"


def honest_run(name: str, built_in: bool) -> dict[str, Any]:
    """A whole audit of a real table with nothing planted."""
    host = real.sample(name, 0, shuffled=False)
    model = "built-in" if built_in else USERS_MODELS[len(name) % len(USERS_MODELS)]
    results = audit(Planted(host.frame), host.task, model, whole=True)
    return {
        "table": name,
        "model": model,
        "kind": _kind_of_table(host),
        "verdict": results.verdict,
        "raised": [[finding.code, finding.kind, *finding.columns] for finding in raised(results)],
    }


def clean_run(seed: int) -> dict[str, Any]:
    """A generated table with what tempts the check: an identifier, a date, an order, a many-level category."""
    world, rows = varied(10**6 + seed, dominant=seed % 4 == 3)
    rng = np.random.default_rng([seed, 5])
    frame = world.draw(min(rows, real.MOST_ROWS), 0).frame
    rows = len(frame)
    frame = frame.assign(
        record_id=rng.permutation(rows),
        opened=pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        branch=[f"branch {k}" for k in rng.integers(40, size=rows)],
        rare=rng.random(rows) < 0.02,
    )
    if sorted_by := [None, "y", "x0"][seed % 3]:
        frame = frame.sort_values(sorted_by, ignore_index=True)
    results = audit(Planted(frame), world.task, "linear", whole=False)
    return {
        "kind": _kind_of_table(Host(frame, world.task)),
        "raised": [[finding.code, finding.kind, finding.severity] for finding in raised(results)],
    }


def known_run(name: str) -> list[str]:
    """The leakage check on a whole table as it is passed around."""
    entry, frame = real.documented(name)
    told = []
    for finding in raised(audit(Planted(frame), entry["task"], "boosting", whole=False)):
        words = [finding.severity, f"`{finding.code}`", ", ".join(shorten(column, 24) for column in finding.columns)]
        if finding.estimates:
            words.append(f"({point(finding.estimates['with'])} with, {point(finding.estimates['without'])} without)")
        told.append(" ".join(filter(None, words)))
    return [name, ", ".join(shorten(column, 24) for column in entry["known_leaks"]), "; ".join(told) or "none"]


def _tally(runs: Records) -> str:
    return f"{sum(run['named'] for run in runs)}/{len(runs)}"


def _named(records: Records) -> str:
    records = [record for record in records if record]
    groups = {
        "Tables in use during development": [run for run in records if not run["set_aside"]],
        "Tables set aside": [run for run in records if run["set_aside"]],
        "Built-in models": [run for run in records if run["model"] == "built-in"],
        "Users' models": [run for run in records if run["model"] != "built-in"],
        "**All**": records,
    }
    shares = [[name, _tally(runs)] for name, runs in groups.items()]
    kinds = [[kind, _tally(runs)] for kind, runs in by(records, "kind").items()]
    return table(["Audits", "Named"], shares) + "\n" + table(["Fault", "Named"], kinds)


def planted_report(runner: Resumable, whole: bool) -> str:
    return _named(runner.map(planted_run, [(number, whole) for number in range(runner.runs)]))


def honest_calls() -> list[tuple[str, bool]]:
    """Each table with the built-in models and with a user's. The first half has every table once."""
    names = sorted(real.names(set_aside=False) + real.names(set_aside=True))
    return [(name, place % 2 == turn) for turn in (0, 1) for place, name in enumerate(names)]


def unplanted_report(runner: Resumable) -> str:
    records = runner.map(honest_run, honest_calls()[: runner.runs])
    rows = []
    for kind, runs in by(records, "kind").items():
        for models, built_in in (("built-in", True), ("users'", False)):
            own = [run for run in runs if (run["model"] == "built-in") == built_in]
            causes = Counter(code for run in own for code in {code for code, *_ in run["raised"]})
            listed = ", ".join(
                f"`{code}` {times}" for code, times in sorted(causes.items(), key=lambda entry: -entry[1])
            )
            rows.append([kind, models, f"{sum(run['verdict'] != 'clear' for run in own)}/{len(own)}", listed])
    return table(["Table", "Models", "Not Clear", "Causes"], rows)


def clean_report(runner: Resumable) -> str:
    records = runner.map(clean_run, [(seed,) for seed in range(runner.runs)])
    rows = []
    for kind, runs in by(records, "kind").items():
        severities = [{severity for *_, severity in run["raised"]} for run in runs]
        rows.append([kind, rate(map(bool, severities)), rate("critical" in found for found in severities)])
    return table(["Clean table", "Any warning", "Any critical"], rows)


def known_report(runner: Resumable) -> str:
    leaky = [entry["name"] for entry in real.catalog() if entry["known_leaks"] or entry["name"] in real.REPEATING]
    rows = runner.map(known_run, [(name,) for name in leaky])
    return table(["Table", "Documented leaks", "Warnings and critical findings"], rows)
