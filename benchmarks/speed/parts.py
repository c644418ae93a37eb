"""The parts of the benchmark. Each prints a Markdown table."""

import math
import statistics
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from auditkit.study.effort import EFFORTS
from benchmarks.speed.bench import Bench, header, row, times
from benchmarks.speed.clock import Cost, audit, measure, script
from benchmarks.speed.tables import AUDITED, SEARCHED, UNSEEN, audited, large, train_and_fresh, with_suspect

PIPELINES = "benchmarks.speed.contenders.pipelines"
QUICK = ("--effort", "quick", "--format", "html")
MOST_CLASSES = 20
SCORE_TOLERANCE = 0.0005
LARGE_ROWS = 200_000
MANY_CORES = 16
SKORE_SECONDS = 60
"""It is stopped after so long, which can only count against us."""


def _against_skore(bench: Bench, own_model: bool) -> None:
    header("Table", "Rows × columns", "Model", "skore, s", "Default", "Quick")
    ratios = []
    for name in bench.chosen(AUDITED):
        file = audited(name, bench.folder)
        frame = pd.read_csv(file)
        kind = "classifier" if frame.y.nunique() <= MOST_CLASSES else "regressor"
        library = ("xgboost", "lightgbm")[list(AUDITED).index(name) % 2]
        model = f"{library}_{kind}" if own_model else kind
        options = ["--model", f"{PIPELINES}:{model}"] if own_model else []
        commands = {
            f"skore, {name}, {model}": script("skore_report", file, model, str(SKORE_SECONDS), python=bench.peers),
            f"default, {name}, {model}": audit(file, *options),
            f"quick, {name}, {model}": audit(file, *options, *QUICK),
        }
        skore, default, quick = bench.in_turns(commands)
        ratios.append((default / skore, quick / skore))
        label = f"{name} (unseen)" if name in UNSEEN else name
        shape = f"{len(frame):,} × {frame.shape[1] - 1}"
        seconds = f"{skore:.1f}, stopped" if skore > SKORE_SECONDS else f"{skore:.1f}"
        row(label, shape, model.replace("_", " "), seconds, *map(times, ratios[-1]))
    for label, pick in (("Median", statistics.median), ("Worst", max)):
        row(f"**{label}**", "", "", "", *(times(pick(column)) for column in zip(*ratios, strict=True)))


def builtin(bench: Bench) -> None:
    """The built-in models, against skore's report on one XGBoost model."""
    _against_skore(bench, own_model=False)


def own(bench: Bench) -> None:
    """The user's own pipeline, against skore's report on that pipeline."""
    _against_skore(bench, own_model=True)


def flaml(bench: Bench) -> None:
    """The search, at each effort from the lowest, until it reaches the score of FLAML's 60 seconds."""
    header("Table", "FLAML's score", "Its seconds (winner found at)", "Our score", "Seconds, effort", "Ratio")
    ratios = []
    for name in bench.chosen(SEARCHED):
        files = train_and_fresh(name, bench.folder)
        theirs = bench.once(f"flaml, {name}", script("flaml_search", *files, python=bench.peers))
        goal, found_at = map(float, theirs.printed.split())
        for effort in EFFORTS:
            ours = bench.once(f"search, {name}, {effort}", script("our_search", *files, effort))
            if reached := float(ours.printed) >= goal - SCORE_TOLERANCE:
                break
        ratios.append(ours.seconds / theirs.seconds if reached else math.inf)
        row(
            name,
            f"{goal:.4f}",
            f"{theirs.seconds:.0f} ({found_at:.0f})",
            f"{float(ours.printed):.4f}",
            f"{ours.seconds:.1f}, {effort}",
            times(ratios[-1]) if reached else "not reached",
        )
    row("**Median**", "", "", "", "", times(statistics.median(ratios)))


def rerun(bench: Bench) -> None:
    """The second run, once the suspect is settled."""

    def both(file: Path, *settling: str) -> Cost:
        with tempfile.TemporaryDirectory() as cache:
            first = measure(audit(file), bench.cores, Path(cache))
            return replace(measure(audit(file, *settling), bench.cores, Path(cache)), printed=str(first.seconds))

    suspects = {
        "shoppers": (audited("shoppers", bench.folder), "PageValues"),
        "fifty-thousand": (with_suspect("fifty-thousand", bench.folder), "late"),
    }
    header("Table", "Settled by", "First run, s", "Second run, s", "Ratio")
    for name in bench.chosen(suspects):
        file, column = suspects[name]
        for flag, value in (("--confirmed", f"{column}=known in time"), ("--unavailable", column)):
            second = bench.ledger.cost(f"rerun, {name}, {flag}, {bench.cores} cores", partial(both, file, flag, value))
            first = float(second.printed)
            row(name, f"`{flag}`", f"{first:.1f}", f"{second.seconds:.1f}", times(second.seconds / first))


def cores(bench: Bench) -> None:
    """Two cores against one."""
    header("Table", "One core, s", "Two cores, s", "Speed-up")
    for name in bench.chosen(["shoppers", "large"]):
        file = large(LARGE_ROWS, bench.folder) if name == "large" else audited(name, bench.folder)
        one, two = (bench.in_turns({f"default, {file.name}": audit(file)}, count)[0] for count in (1, 2))
        row(name, f"{one:.1f}", f"{two:.1f}", times(one / two))


def earlier(bench: Bench) -> None:
    """200,000 × 30, against the version of auditkit given by --earlier."""
    if bench.earlier is None:
        print("Not measured: give --earlier.")
        return
    file = large(LARGE_ROWS, bench.folder)
    commands = {f"earlier, {file.name}": audit(file, python=bench.earlier), f"default, {file.name}": audit(file)}
    theirs, ours = bench.in_turns(commands)
    header("Earlier version, s", "This one, s", "Speed-up")
    row(f"{theirs:.0f}", f"{ours:.0f}", times(theirs / ours))


def replay(bench: Bench) -> None:
    """200,000 × 30 on 16 cores, estimated from the critical path."""
    file = large(LARGE_ROWS, bench.folder)
    fits = bench.folder / "fits.pickle"
    profile = bench.folder / "lock.txt"
    spy = [bench.peers.with_name("py-spy"), "record", "--gil", "--nonblocking", "--rate", "100", "--format", "raw"]
    [one] = bench.in_turns({f"default, {file.name}": audit(file)}, cores=1)
    bench.once("recorded", [*spy, "--output", profile, "--", *script("many_cores", file, fits, "1")], cores=2)
    # The fits that only spare cores make are timed in a first replay.
    bench.once("first replay", script("many_cores", file, fits, str(MANY_CORES)))
    path = bench.once("replay", script("many_cores", file, fits, str(MANY_CORES))).seconds
    stacks = (line.rsplit(" ", 1) for line in profile.read_text().splitlines())
    locked = sum(int(samples) for stack, samples in stacks if "fit_or_wait" in stack) / 100
    header("One core, s", "Critical path, s", "Python inside fits, s", "Speed-up")
    row(f"{one:.0f}", f"{path:.1f}", f"{locked:.1f}", times(one / (path + locked)))


def memory(bench: Bench) -> None:
    """Time and peak memory as the rows grow tenfold."""
    header("Table", "Seconds", "Peak memory, GB")
    for rows in (LARGE_ROWS, 10 * LARGE_ROWS):
        file = large(rows, bench.folder)
        cost = bench.once(f"default, {file.name}, run 0", audit(file))
        row(f"{rows:,} × 30", f"{cost.seconds:.0f}", f"{cost.gigabytes:.2f}")


PARTS = {part.__name__: part for part in (builtin, own, rerun, cores, earlier, flaml, replay, memory)}
