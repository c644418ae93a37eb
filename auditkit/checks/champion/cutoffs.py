"""The numbers that the champion check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class ChampionCutoffs(Cutoffs):
    setback_growth: float = cutoff(0.1, "Growth of the error over the champion's at which a segment has got worse")


CUTOFFS = ChampionCutoffs()
