"""Where does it fail?"""

from auditkit.checks.check import Check
from auditkit.checks.segments import figures
from auditkit.checks.segments.cutoffs import CUTOFFS
from auditkit.checks.segments.evidence import Segments
from auditkit.checks.segments.run import applies, run

CHECK = Check(
    name="segments",
    title="Segments",
    question="Where does it fail?",
    evidence=Segments,
    codes=("segments.weak",),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.errors,),
    place=120,
)
