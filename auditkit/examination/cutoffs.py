"""How much noise is slight."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class NoiseCutoffs(Cutoffs):
    input_noise: float = cutoff(0.1, "Noise added to a number, in standard deviations of its normal scores")
    level_noise: float = cutoff(0.05, "Share of a category's cells that noise replaces with those of other rows")


NOISE = NoiseCutoffs()
