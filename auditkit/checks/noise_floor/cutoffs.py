"""The numbers that the noise_floor check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class NoiseFloorCutoffs(Cutoffs):
    fold_excess: float = cutoff(1.2, "Multiple of sampling noise that unstable folds clearly exceed")
    least_spread: float = cutoff(
        0.005, "Share of the gain over a constant guess under which the folds' spread is ignored"
    )


CUTOFFS = NoiseFloorCutoffs()
