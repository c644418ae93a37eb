"""What do its errors look like?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.errors import figures
from auditkit.checks.errors.cutoffs import CUTOFFS
from auditkit.checks.errors.evidence import Errors

CHECK = Check(
    name="errors",
    title="Errors",
    question="What do its errors look like?",
    evidence=Errors,
    codes=("errors.biased", "errors.class_missed"),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.gains, figures.confusion, figures.fit, figures.residuals),
    place=110,
)
