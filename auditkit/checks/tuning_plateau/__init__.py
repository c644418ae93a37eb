"""Would more tuning help?"""

from auditkit.checks.check import Check, deferred, needs_model
from auditkit.checks.tuning_plateau import figures
from auditkit.checks.tuning_plateau.cutoffs import CUTOFFS
from auditkit.checks.tuning_plateau.evidence import TuningPlateau

CHECK = Check(
    name="tuning_plateau",
    title="Tuning",
    question="Would more tuning help?",
    evidence=TuningPlateau,
    codes=("tuning.gain", "tuning.go_on", "tuning.out_of_reach", "tuning.undecided"),
    cutoffs=CUTOFFS,
    applies=needs_model,
    run=deferred(__name__, "run"),
    figures=(figures.trials, figures.gains, figures.surrogate, figures.acquisition),
    core=True,
    place=50,
)
