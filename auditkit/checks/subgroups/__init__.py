"""Does it treat groups alike?"""

from auditkit.checks.check import Check
from auditkit.checks.subgroups import figures
from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Subgroups
from auditkit.checks.subgroups.run import applies, run

CHECK = Check(
    name="subgroups",
    title="Groups and fairness",
    question="Does it treat groups alike?",
    evidence=Subgroups,
    codes=("subgroups.weak", "subgroups.disparity"),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.scores, figures.bias, figures.flagged),
    place=140,
)
