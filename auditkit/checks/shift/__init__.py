"""Do new cases look like those that it learned from?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.shift import figures
from auditkit.checks.shift.cutoffs import CUTOFFS
from auditkit.checks.shift.evidence import Shift

CHECK = Check(
    name="shift",
    title="Shift",
    question="Do new cases look like those that it learned from?",
    evidence=Shift,
    codes=("shift.found",),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.distances,),
    place=180,
)
