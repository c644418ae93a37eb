"""How often planted faults are named, and how often clean tables are accused."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from xgboost import XGBClassifier, XGBRegressor

import auditkit
from auditkit.errors import InputError
from auditkit.results.records import Finding
from auditkit.stats.arrays import Array
from benchmarks.verdicts.faults import FAULTS, Planted
from benchmarks.verdicts.worlds import World, varied

REFERENCE_ROWS = 8000
DOMINANT = 1.7
"""A clean world has a dominant driver when losing one column truly multiplies the error by this."""


def leakage_findings(planted: Planted) -> list[Finding]:
    """The leakage check at the default effort. The probe stands in for a tuned model, which saves the search."""
    cut = planted.test_from
    frame = planted.frame
    model = XGBRegressor if frame.y.dtype.kind == "f" and frame.y.nunique() > 10 else XGBClassifier
    return auditkit.audit(
        model(n_estimators=30, max_depth=4, max_bin=64),
        frame[:cut],
        "y",
        test=None if cut is None else frame[cut:],
        derive=planted.derive,
        only=["leakage_ablation"],
        n_jobs=1,
        cache=False,
        **planted.settings,
    ).findings


def names_it(planted: Planted, findings: list[Finding]) -> bool:
    raised = [finding for finding in findings if finding.severity != "note" and finding.code in planted.codes]
    return bool(raised) and set(planted.columns) <= {name for finding in raised for name in finding.columns}


def _targets(world: World, y: Array) -> Array:
    return (y[:, None] == np.unique(y)).astype(float) if world.task == "multiclass" else y[:, None].astype(float)


def _error(world: World, truth: Array, predicted: Array) -> float:
    varying = np.ptp(truth, axis=0) > 0
    if not varying.any():
        return float("nan")
    metric = r2_score if world.task == "regression" else roc_auc_score
    return 1 - float(np.mean([metric(a, b) for a, b in zip(truth.T[varying], predicted.T[varying], strict=True)]))


def _best_error(world: World, inputs: Array, y: Array) -> float:
    """The error of a scikit-learn model that is handed the true signal."""
    truth = _targets(world, y)
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), 2)
    model = HistGradientBoostingRegressor(max_iter=25, learning_rate=0.25, max_leaf_nodes=10, early_stopping=False)
    predicted = np.column_stack([model.fit(inputs[train], column[train]).predict(inputs[test]) for column in truth.T])
    return _error(world, truth[test], predicted)


def _memorised_error(world: World, planted: Planted, splits: Any, units: Array | None = None) -> float:
    frame = planted.frame.drop(columns=["y", "visit"], errors="ignore")
    inputs, truth = (
        pd.get_dummies(frame, dtype=float).fillna(0).to_numpy(),
        _targets(world, planted.frame.y.to_numpy()),
    )
    errors = []
    for train, test in splits.split(inputs, groups=units) if hasattr(splits, "split") else splits:
        model = ExtraTreesRegressor(20, max_features=0.5, random_state=0).fit(inputs[train], truth[train].squeeze())
        errors.append(_error(world, truth[test], model.predict(inputs[test]).reshape(len(test), -1)))
    return float(np.nanmean(errors))


def _strength(kind: str, world: World, planted: Planted, power: float) -> float:
    """By what factor the fault cuts the error, measured with scikit-learn alone."""
    if planted.units is None:
        draw = world.draw(REFERENCE_ROWS, 1)
        reveals, y = (
            FAULTS[kind](world, draw, power, np.random.default_rng(1)).reveals,
            draw.frame.y.to_numpy(),
        )
        assert reveals is not None
        honest, faulty = (
            _best_error(world, np.column_stack(inputs), y) for inputs in ([draw.signal], [draw.signal, reveals])
        )
    elif (cut := planted.test_from) is not None:
        rows = np.arange(len(planted.frame))
        honest, faulty = (_memorised_error(world, planted, [(rows[:cut], test)])
                          for test in (rows[cut:][planted.units[cut:] >= cut], rows[cut:]))  # fmt: skip
    else:
        strict = TimeSeriesSplit(3) if planted.settings else GroupKFold(3)
        honest = _memorised_error(world, planted, strict, None if planted.settings else planted.units)
        faulty = _memorised_error(world, planted, KFold(3, shuffle=True, random_state=0))
    return float(np.nan_to_num(honest / max(faulty, 1e-4), nan=1.0))


def planted_run(kind: str, seed: int) -> dict[str, Any]:
    world, rows = varied(seed * len(FAULTS) + list(FAULTS).index(kind))
    rng = np.random.default_rng([seed, 4])
    power = float(rng.random() ** 0.5)
    planted = FAULTS[kind](world, world.draw(rows, 0), power, rng)
    try:
        named = names_it(planted, leakage_findings(planted))
    except InputError:
        return {"kind": kind, "refused": True}
    return {
        "kind": kind,
        "task": world.task,
        "rows": rows,
        "strength": _strength(kind, world, planted, power),
        "named": named,
    }


def clean_run(kind: str, seed: int) -> dict[str, Any]:
    """A clean table, with the things that tempt a check: an identifier, a date, an order, a many-level category."""
    world, rows = varied(10**6 * (1 + (kind == "dominant")) + seed, dominant=kind == "dominant")
    rng = np.random.default_rng([seed, 5])
    frame = world.draw(rows, 0).frame.assign(
        record_id=rng.permutation(rows),
        opened=pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        branch=[f"branch {k}" for k in rng.integers(40, size=rows)], rare=rng.random(rows) < 0.02,
    )  # fmt: skip
    findings = leakage_findings(Planted(frame, (), settings={"split": {"row_order": seed % 4 == 0}}))
    large = world.draw(REFERENCE_ROWS, 1)
    y, strongest = large.frame.y.to_numpy(), large.parts[:, large.parts.std(axis=0).argmax()]
    growth = _best_error(world, (large.signal - strongest)[:, None], y) / _best_error(world, large.signal[:, None], y)
    return {
        "kind": "dominant" if growth >= DOMINANT else "spread",
        "raised": [
            [finding.code, finding.kind, finding.severity] for finding in findings if finding.severity != "note"
        ],
    }
