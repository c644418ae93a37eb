"""How large must a difference be to mean anything?"""

from auditkit.checks.check import Check, deferred
from auditkit.checks.noise_floor import figures
from auditkit.checks.noise_floor.cutoffs import CUTOFFS
from auditkit.checks.noise_floor.evidence import NoiseFloor

CHECK = Check(
    name="noise_floor",
    title="Noise floor",
    question="How large must a difference be to mean anything?",
    evidence=NoiseFloor,
    codes=("noise.unstable",),
    cutoffs=CUTOFFS,
    run=deferred(__name__, "run"),
    figures=(figures.folds, figures.spreads, figures.bootstrap),
    core=True,
    place=30,
)
