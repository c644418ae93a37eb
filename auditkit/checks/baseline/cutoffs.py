"""The numbers that the baseline check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class BaselineCutoffs(Cutoffs):
    clone_gap: float = cutoff(0.2, "Share of its clones' lead over guessing that a fitted model may lack")
    clone_gap_critical: float = cutoff(0.5, "The share at which that blocks")


CUTOFFS = BaselineCutoffs()
