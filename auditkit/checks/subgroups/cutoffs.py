"""The numbers that the subgroups check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class SubgroupsCutoffs(Cutoffs):
    group_bias: float = cutoff(0.3, "A weak group's bias, in log-odds or, in regression, in typical errors")
    selection_ratio: float = cutoff(0.8, "Share flagged in one protected group, over that in another")
    rate_gap: float = cutoff(0.1, "Gap between protected groups in recall or in the false-alarm rate")
    proxy_auc: float = cutoff(0.65, "AUC with which a column must tell a protected group to stand in for it")


CUTOFFS = SubgroupsCutoffs()
