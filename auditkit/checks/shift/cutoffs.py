"""The numbers that the shift check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class ShiftCutoffs(Cutoffs):
    shift: float = cutoff(0.1, "Share of rows that must change bin for a column to count as shifted")
    shift_least: float = cutoff(0.05, "The same share, at the low end of its interval")


CUTOFFS = ShiftCutoffs()
