"""Does it hold up over time?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.periods import figures
from auditkit.checks.periods.cutoffs import CUTOFFS
from auditkit.checks.periods.evidence import Periods

CHECK = Check(
    name="periods",
    title="Over time",
    question="Does it hold up over time?",
    evidence=Periods,
    codes=("periods.decay",),
    cutoffs=CUTOFFS,
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.scores, figures.outcomes),
    place=170,
)
