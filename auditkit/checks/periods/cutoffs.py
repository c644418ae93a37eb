"""The numbers that the periods check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class PeriodsCutoffs(Cutoffs):
    decay_share: float = cutoff(0.2, "Loss of score, as a share of the error or, if less, of the lead over a guess")
    decay_bias: float = cutoff(0.4, "Growth of the bias, in log-odds or, in regression, in typical errors")
    severe_decay: float = cutoff(0.5, "Share of the lead over a guess whose loss must be ruled out for a pass")


CUTOFFS = PeriodsCutoffs()
