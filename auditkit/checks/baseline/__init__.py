"""Is the model better than something simple?"""

from auditkit.checks.baseline import figures
from auditkit.checks.baseline.cutoffs import CUTOFFS
from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.check import Check, deferred

CHECK = Check(
    name="baseline",
    title="Baseline",
    question="Is the model better than something simple?",
    evidence=Baseline,
    codes=(
        "baseline.beaten",
        "baseline.below_clones",
        "baseline.holdout_gap",
        "baseline.implausible",
        "baseline.no_skill",
        "baseline.too_few",
        "baseline.too_good",
    ),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.ladder, figures.curve),
    core=True,
    place=10,
)
