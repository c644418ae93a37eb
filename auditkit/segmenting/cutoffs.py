"""How much better a model must be for that to count."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class HeadroomCutoffs(Cutoffs):
    avoidable_share: float = cutoff(0.15, "Share of a set's squared error that a better model must remove")
    avoidable_total: float = cutoff(0.02, "The same gain, as a share of the squared error of all rows")
    avoidable_floor: float = cutoff(0.002, "The same gain, as a share of a constant guess's squared error")


CUTOFFS = HeadroomCutoffs()
