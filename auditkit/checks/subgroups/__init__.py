"""Is every group served alike?"""

from auditkit.checks.check import Check
from auditkit.checks.subgroups import figures
from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Subgroups
from auditkit.checks.subgroups.run import applies, run

CHECK = Check(
    name="subgroups",
    title="Subgroups",
    question="Is every group served alike?",
    evidence=Subgroups,
    codes=("subgroups.weak",),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.scores,),
    place=140,
)
