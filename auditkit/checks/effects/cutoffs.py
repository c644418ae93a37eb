"""The numbers that the effects check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class EffectsCutoffs(Cutoffs):
    reversal: float = cutoff(0.3, "Move against a declared direction, in standard deviations of the predictions")
    steady_reversal: float = cutoff(0.05, "The same, where the effect never goes the declared way")
    ripple_share: float = cutoff(0.2, "Move back, as a share of an effect's span, that still counts as one direction")
    interaction_share: float = cutoff(0.01, "Share of the predictions' variance from which a pair is named")


CUTOFFS = EffectsCutoffs()
