"""The numbers that the robustness check turns on, besides the size of its noise."""

from auditkit.examination.cutoffs import NoiseCutoffs
from auditkit.stats.cutoffs import cutoff


class RobustnessCutoffs(NoiseCutoffs):
    fragile_share: float = cutoff(0.25, "Share of its lead over guessing that slight noise may cost a model")
    fragile_loss: float = cutoff(0.02, "The same loss, in AUC or R², below which it is never reported")
    wild_share: float = cutoff(0.5, "Share of predictions that a gap or a new level may push beyond all usual ones")


CUTOFFS = RobustnessCutoffs()
