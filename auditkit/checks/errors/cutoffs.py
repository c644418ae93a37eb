"""The numbers that the errors check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class ErrorsCutoffs(Cutoffs):
    bias_of_error: float = cutoff(0.25, "Bias by band of the prediction, as a share of the root mean squared error")
    bias_of_spread: float = cutoff(0.05, "The same bias, as a share of the target's standard deviation")
    missed_recall: float = cutoff(0.02, "Recall at or below which a class counts as missed")
    missed_share: float = cutoff(0.05, "Share of the rows from which a missed class is a warning, not a note")
    conformal_coverage: float = cutoff(0.9, "Share of the rows that the conformal interval aims to cover")


CUTOFFS = ErrorsCutoffs()
