"""Where should the decision line be?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.pr_threshold import figures
from auditkit.checks.pr_threshold.evidence import PrThreshold

CHECK = Check(
    name="pr_threshold",
    title="Threshold",
    question="Where should the decision line be?",
    evidence=PrThreshold,
    codes=("threshold.current", "threshold.unmet"),
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.precision_recall, figures.roc, figures.sweep),
    core=True,
    place=70,
)
