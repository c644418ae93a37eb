"""Did the features earn their place?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.feature_rounds import figures
from auditkit.checks.feature_rounds.cutoffs import CUTOFFS
from auditkit.checks.feature_rounds.evidence import FeatureRounds

CHECK = Check(
    name="feature_rounds",
    title="Features",
    question="Did the features earn their place?",
    evidence=FeatureRounds,
    codes=("goal.missed", "goal.too_close", "rounds.harmful", "rounds.no_gain"),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.stages, figures.gains, figures.subsets),
    core=True,
    place=40,
)
