"""The numbers that the calibration check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class CalibrationCutoffs(Cutoffs):
    calibration_error: float = cutoff(0.03, "Calibration error that the whole interval must exceed")
    calibration_intercept: float = cutoff(0.4, "Log-odds by which the intercept's interval must miss 0")


CUTOFFS = CalibrationCutoffs()
