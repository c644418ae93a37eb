"""Should this model replace the one in use?"""

from auditkit.checks.champion import figures
from auditkit.checks.champion.cutoffs import CUTOFFS
from auditkit.checks.champion.evidence import Comparison
from auditkit.checks.check import Check, deferred

CHECK = Check(
    name="champion",
    title="Against the model in use",
    question="Should it replace the model in use?",
    evidence=Comparison,
    codes=("champion.worse", "champion.too_close"),
    cutoffs=CUTOFFS,
    applies=deferred(__name__, "applies"),
    run=deferred(__name__, "run"),
    figures=(figures.gain, figures.swaps),
    place=100,
)
