"""The numbers that the tuning_plateau check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class TuningPlateauCutoffs(Cutoffs):
    plateau_share: float = cutoff(0.67, "Share of the trials within which a search must go flat")
    plateau_band: float = cutoff(0.5, "Share of the noise floor within which a trial counts as level with the best")
    plateau_trials: int = cutoff(8, "Trials below which a search cannot show a plateau")


CUTOFFS = TuningPlateauCutoffs()
