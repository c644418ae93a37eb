"""Do the probabilities mean what they say?"""

from auditkit.checks.calibration import figures
from auditkit.checks.calibration.cutoffs import CUTOFFS
from auditkit.checks.calibration.evidence import Calibration
from auditkit.checks.calibration.run import applies, run
from auditkit.checks.check import Check

CHECK = Check(
    name="calibration",
    title="Calibration",
    question="Do the probabilities mean what they say?",
    evidence=Calibration,
    codes=("calibration.off",),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.reliability,),
    place=130,
)
