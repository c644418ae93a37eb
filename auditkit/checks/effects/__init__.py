"""How does each driver act?"""

from auditkit.checks.check import Check, needs_model
from auditkit.checks.effects import figures
from auditkit.checks.effects.cutoffs import CUTOFFS
from auditkit.checks.effects.evidence import Effects
from auditkit.checks.effects.run import run

CHECK = Check(
    name="effects",
    title="Effects",
    question="How does each driver act?",
    evidence=Effects,
    codes=("effects.not_monotonic",),
    cutoffs=CUTOFFS,
    applies=needs_model,
    run=run,
    figures=(figures.first, figures.second),
    place=150,
)
