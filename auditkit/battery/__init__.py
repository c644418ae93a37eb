"""The checks. Each is a module with `run(context) -> (evidence, findings)`, and none imports another."""

from collections.abc import Callable

from auditkit.battery import (
    baseline,
    calibration,
    feature_rounds,
    leakage,
    noise_floor,
    pr_threshold,
    shap_stability,
    shift,
    subgroups,
    tuning_plateau,
)
from auditkit.battery.context import Context, Outcome

CHECKS: dict[str, Callable[[Context], Outcome]] = {
    "baseline": baseline.run,
    "leakage_ablation": leakage.run,
    "noise_floor": noise_floor.run,
    "feature_rounds": feature_rounds.run,
    "tuning_plateau": tuning_plateau.run,
    "shap_stability": shap_stability.run,
    "pr_threshold": pr_threshold.run,
    "calibration": calibration.run,
    "subgroups": subgroups.run,
    "shift": shift.run,
}
