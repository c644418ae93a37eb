"""The numbers that the shap_stability check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class ShapStabilityCutoffs(Cutoffs):
    top_overlap: float = cutoff(0.75, "Overlap of the top drivers between refits that counts as stable")
    top_share: float = cutoff(0.7, "Largest share of the drivers that can count as the top few")
    noise_multiple: float = cutoff(1.5, "Multiple of a shuffled column's importance that a driver needs")
    driver_concordance: float = cutoff(0.5, "Concordance of a driver's SHAP values between disjoint refits")
    least_importance: float = cutoff(0.01, "Share of the first driver's importance under which a column drives nothing")
    direction_correlation: float = cutoff(0.4, "Rank correlation with its SHAP values that gives a column a direction")


CUTOFFS = ShapStabilityCutoffs()
