"""Where does it fail?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.segments import figures
from auditkit.checks.segments.cutoffs import CUTOFFS
from auditkit.checks.segments.evidence import Segments

CHECK = Check(
    name="segments",
    title="Segments",
    question="Where does it fail?",
    evidence=Segments,
    codes=("segments.weak",),
    cutoffs=CUTOFFS,
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.errors,),
    place=120,
)
