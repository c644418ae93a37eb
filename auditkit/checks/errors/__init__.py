"""What do its errors look like?"""

from auditkit.checks.check import Check
from auditkit.checks.errors import figures
from auditkit.checks.errors.cutoffs import CUTOFFS
from auditkit.checks.errors.evidence import Errors
from auditkit.checks.errors.run import run

CHECK = Check(
    name="errors",
    title="Errors",
    question="What do its errors look like?",
    evidence=Errors,
    codes=("errors.biased", "errors.class_missed"),
    cutoffs=CUTOFFS,
    run=run,
    figures=(figures.gains, figures.confusion, figures.fit, figures.residuals),
    place=110,
)
