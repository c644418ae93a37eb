"""The numbers that the feature_rounds check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class FeatureRoundsCutoffs(Cutoffs):
    round_harm: float = cutoff(0.5, "Share of the noise floor that a round must lose to be called harmful")
    subset_loss: float = cutoff(0.1, "Share of the gain over a constant guess that fewer columns may lose, at worst")


CUTOFFS = FeatureRoundsCutoffs()
