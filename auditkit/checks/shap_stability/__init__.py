"""Can the explanation be trusted?"""

from auditkit.checks.check import Check, deferred, needs_model
from auditkit.checks.shap_stability import figures
from auditkit.checks.shap_stability.cutoffs import CUTOFFS
from auditkit.checks.shap_stability.evidence import ShapStability

CHECK = Check(
    name="shap_stability",
    title="Explanation",
    question="Can the explanation be trusted?",
    evidence=ShapStability,
    codes=("shap.unstable",),
    cutoffs=CUTOFFS,
    applies=needs_model,
    run=deferred(__name__, "run"),
    figures=(figures.importance, figures.beeswarm),
    core=True,
    place=60,
)
