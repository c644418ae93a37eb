"""What if an input is noisy or missing?

Losing a main input costs any model what that input was worth, which is no fault. A fault is a large loss to
slight noise, or an answer unlike any that the model otherwise gives.
"""

from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.checks.examining import REFUSED, Examiner
from auditkit.checks.robustness.cutoffs import CUTOFFS
from auditkit.checks.robustness.evidence import Fault, Judgement, Robustness
from auditkit.examination.records import Trial
from auditkit.results.records import Finding, Outcome, Severity
from auditkit.stats.estimates import Estimate

SEVERITY: dict[Fault, Severity] = {"noise": "warning", "wild": "warning", "fails": "note"}
"""A model that refuses a row gives no wrong answer, and may be meant to."""


def _fault(trial: Trial, score: Estimate, guess: float) -> Fault | None:
    damage = trial.damage
    if damage is None:
        return "fails"
    if trial.treatment != "noise":
        return "wild" if damage.beyond >= CUTOFFS.wild_share else None
    least = max(CUTOFFS.fragile_share * (score.value - guess), CUTOFFS.fragile_loss)
    is_clear = score.low > guess and damage.change.verdict == "worse"
    return "noise" if is_clear and -damage.change.value >= least else None


def _worst_first(trial: Judgement) -> tuple[bool, float]:
    return trial.fault not in ("noise", "wild"), 0.0 if trial.damage is None else trial.damage.change.value


def _findings(trials: list[Judgement]) -> list[Finding]:
    """One for each kind of fault."""
    findings = []
    for fault, severity in SEVERITY.items():
        if columns := tuple(dict.fromkeys(trial.column for trial in trials if trial.fault == fault)):
            findings.append(Finding(code="robustness.fragile", severity=severity, kind=fault, columns=columns))
    return findings


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    if not context.dataset.plain(context.selection.audited.columns):
        return not_applicable("The model takes no column of numbers or categories."), []
    examiner = Examiner.of(context)
    answers, examined = examiner.answers()
    stress = answers.stress
    if stress is None:
        return not_tested(REFUSED), []
    if not stress.trials:
        return not_applicable("No column of numbers or categories moves the model's predictions."), []
    simple_name, simple = examiner.simple_model(stress)
    trials = [
        Judgement(**dict(trial), simple=beside.damage, fault=_fault(trial, stress.score, 1 - task.guessing_error))
        for trial, beside in zip(stress.trials, simple.trials, strict=True)
    ]
    trials.sort(key=_worst_first)
    evidence = Robustness(
        examined=examined,
        rows=stress.rows,
        label=task.natural_metric.label,
        score=stress.score,
        simple_name=simple_name,
        simple_score=simple.score,
        trials=tuple(trials),
    )
    return evidence, _findings(trials)
