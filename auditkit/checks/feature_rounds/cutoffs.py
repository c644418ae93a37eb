"""The numbers that the feature_rounds check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class FeatureRoundsCutoffs(Cutoffs):
    subset_loss: float = cutoff(0.1, "Share of the gain over a constant guess that fewer columns may lose, at worst")


CUTOFFS = FeatureRoundsCutoffs()
