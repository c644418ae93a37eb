"""Do the probabilities mean what they say?"""

from auditkit.checks.calibration import figures
from auditkit.checks.calibration.cutoffs import CUTOFFS
from auditkit.checks.calibration.evidence import Calibration
from auditkit.checks.check import Check, deferred

CHECK = Check(
    name="calibration",
    title="Calibration",
    question="Can its scores be read as real chances?",
    evidence=Calibration,
    codes=("calibration.off",),
    cutoffs=CUTOFFS,
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.reliability, figures.gaps),
    place=130,
)
