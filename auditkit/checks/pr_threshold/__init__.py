"""Where should the decision line be?"""

from auditkit.checks.check import Check
from auditkit.checks.pr_threshold import figures
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.checks.pr_threshold.run import applies, run

CHECK = Check(
    name="pr_threshold",
    title="Threshold",
    question="Where should the decision line be?",
    evidence=PrThreshold,
    codes=("threshold.current", "threshold.unmet"),
    applies=applies,
    run=run,
    figures=(figures.precision_recall, figures.roc, figures.sweep),
    core=True,
    place=70,
)
