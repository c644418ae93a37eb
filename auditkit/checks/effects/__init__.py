"""How does each driver act?"""

from auditkit.checks.check import Check, deferred, needs_model
from auditkit.checks.effects import figures
from auditkit.checks.effects.cutoffs import CUTOFFS
from auditkit.checks.effects.evidence import Effects

CHECK = Check(
    name="effects",
    title="Effects",
    question="How does each driver act?",
    evidence=Effects,
    codes=("effects.not_monotonic",),
    cutoffs=CUTOFFS,
    applies=needs_model,
    run=deferred(__name__, "run"),
    figures=(figures.first, figures.second),
    place=150,
)
