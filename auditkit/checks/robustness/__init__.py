"""What if an input is noisy or missing?"""

from auditkit.checks.check import Check, deferred, needs_model
from auditkit.checks.robustness.cutoffs import CUTOFFS
from auditkit.checks.robustness.evidence import Robustness

CHECK = Check(
    name="robustness",
    title="Robustness",
    question="What if an input is noisy or missing?",
    evidence=Robustness,
    codes=("robustness.fragile",),
    cutoffs=CUTOFFS,
    applies=needs_model,
    run=deferred(__name__, "run"),
    place=160,
)
