"""Does it hold up over time?"""

from auditkit.checks.check import Check
from auditkit.checks.periods import figures
from auditkit.checks.periods.cutoffs import CUTOFFS
from auditkit.checks.periods.evidence import Periods
from auditkit.checks.periods.run import applies, run

CHECK = Check(
    name="periods",
    title="Over time",
    question="Does it hold up over time?",
    evidence=Periods,
    codes=("periods.decay",),
    cutoffs=CUTOFFS,
    applies=applies,
    run=run,
    figures=(figures.scores, figures.outcomes),
    place=170,
)
