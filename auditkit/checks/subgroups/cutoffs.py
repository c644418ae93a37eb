"""The numbers that the subgroups check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class SubgroupsCutoffs(Cutoffs):
    subgroup_growth: float = cutoff(1.25, "A weak subgroup's error, as a multiple of the others'")


CUTOFFS = SubgroupsCutoffs()
