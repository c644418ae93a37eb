"""Do the scored rows look like the training rows?"""

from auditkit.checks.check import Check
from auditkit.checks.shift import figures
from auditkit.checks.shift.cutoffs import CUTOFFS
from auditkit.checks.shift.evidence import Shift
from auditkit.checks.shift.run import run

CHECK = Check(
    name="shift",
    title="Shift",
    question="Do the scored rows look like the training rows?",
    evidence=Shift,
    codes=("shift.found",),
    cutoffs=CUTOFFS,
    run=run,
    figures=(figures.distances,),
    place=180,
)
