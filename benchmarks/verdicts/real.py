"""Whole audits of the real tables, and of Online Shoppers with one fault planted at a time."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

import auditkit
from auditkit.display.text import estimate, point, shorten
from auditkit.pipeline import Options, run_files
from auditkit.results.provenance import Origin
from auditkit.study import build_study
from benchmarks.verdicts.faults import COLUMN, ROWS, Planted
from benchmarks.verdicts.leaks import names_it

FOLDER = Path(__file__).parents[3] / "shared" / "data"
SHOPPER_FAULTS = (
    "noisy copy",
    "gaps",
    "difference",
    "test rows copied",
    "sorted identifier",
    "entities with no key",
)


def catalog() -> list[dict[str, Any]]:
    return list(json.loads((FOLDER / "catalog.json").read_text()))


def plant_in_shoppers(kind: str) -> Planted:
    rng = np.random.default_rng(0)
    frame = pd.read_csv(FOLDER / "online_shoppers" / "online_shoppers_intention.csv").rename(columns={"Revenue": "y"})
    frame = frame.sample(frac=1, random_state=0, ignore_index=True)
    rows, y = len(frame), frame.y.to_numpy(float)
    if kind == "noisy copy":
        return Planted(frame.assign(leak=y * np.sqrt(2) * ndtri(0.9) + rng.standard_normal(rows)), COLUMN, ("leak",))
    if kind == "gaps":
        absent = rng.random(rows) < np.where(y, 0.85, 0.05)
        return Planted(frame.assign(leak=np.where(absent, np.nan, rng.normal(size=rows))), COLUMN, ("leak",))
    if kind == "difference":
        before = rng.lognormal(6, 1, rows).round(2)
        return Planted(
            frame.assign(before=before, after=before - y * rng.uniform(5, 30, rows)),
            COLUMN,
            ("before", "after"),
        )
    if kind == "test rows copied":
        cut, source = rows * 4 // 5, np.arange(rows)
        copied = source[cut:][: (rows - cut) * 3 // 10].copy()
        source[copied] = rng.choice(cut, len(copied), replace=False)
        return Planted(frame.iloc[source], ROWS, test_from=cut)
    if kind == "sorted identifier":
        return Planted(
            frame.sort_values("y", kind="stable").assign(visit=np.arange(rows)),
            ("leakage.identifier",),
            ("visit",),
        )
    frame = frame.iloc[np.repeat(np.arange(2500), 5)].reset_index(drop=True)
    for name in frame.select_dtypes(float):
        frame[name] *= rng.lognormal(0, 0.05, len(frame))
    return Planted(frame, ROWS)


def shoppers_run(kind: str) -> list[str]:
    planted = plant_in_shoppers(kind)
    frame, cut = planted.frame, planted.test_from
    findings = auditkit.audit(
        None, frame[:cut], "y", test=None if cut is None else frame[cut:], n_jobs=1, cache=False
    ).findings
    naming = [finding for finding in findings if names_it(planted, [finding])]
    if not naming:
        return [kind, "**no**", "", ""]
    found = naming[0]
    return [
        kind,
        f"{found.severity}, `{found.code}`",
        point(found.estimates["with"]),
        point(found.estimates["without"]),
    ]


def table_run(name: str) -> list[str]:
    entry = next(entry for entry in catalog() if entry["name"] == name)
    study = build_study({"data": entry["file"], "target": entry["target"]})
    results = run_files(study, Origin("flags", FOLDER), Options(n_jobs=1)).results
    raised = [
        f"{finding.severity} `{finding.code}` {', '.join(shorten(column, 24) for column in finding.columns)} "
        f"({point(finding.estimates['with'])} with, {point(finding.estimates['without'])} without)"
        for finding in results.findings
        if finding.code.startswith("leakage") and finding.severity != "note"
    ]
    return [name, estimate(results.headline), "; ".join(raised) or "none"]
