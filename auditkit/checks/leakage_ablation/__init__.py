"""Is the score real, or does something give the answer away?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.leakage_ablation import figures
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.evidence import Leakage

CHECK = Check(
    name="leakage_ablation",
    title="Leakage",
    question="Is the score real, or does something give the answer away?",
    evidence=Leakage,
    codes=(
        "leakage.duplicates",
        "leakage.feature",
        "leakage.groups",
        "leakage.identifier",
        "leakage.preprocessing",
        "leakage.time",
        "leakage.unexplained",
    ),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.with_and_without, figures.growth),
    core=True,
    place=20,
)
