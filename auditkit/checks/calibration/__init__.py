"""Do the probabilities mean what they say?"""

from auditkit.checks.calibration import figures
from auditkit.checks.calibration.cutoffs import CUTOFFS
from auditkit.checks.calibration.evidence import Calibration
from auditkit.checks.calibration.run import applies, run
from auditkit.checks.check import Check

CHECK = Check(
    name="calibration",
    title="Calibration",
    question="Can its scores be read as real chances?",
    evidence=Calibration,
    codes=("calibration.off",),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.reliability, figures.gaps),
    place=130,
)
