"""Does it treat groups alike?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.subgroups import figures
from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Subgroups

CHECK = Check(
    name="subgroups",
    title="Groups and fairness",
    question="Does it treat groups alike?",
    evidence=Subgroups,
    codes=("subgroups.weak", "subgroups.disparity"),
    cutoffs=CUTOFFS,
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.scores, figures.bias, figures.flagged),
    place=140,
)
