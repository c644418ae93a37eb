from matplotlib.axes import Axes

from auditkit.checks.baseline.evidence import Baseline, Rung
from auditkit.display.charts import ORANGE, as_shown, band, intervals, label, mark, panel, score_name
from auditkit.results import Results


def _name(rung: Rung) -> str:
    name = label(rung.name, "Your model", 22)
    return f"{name}, tuned" if rung.tuned else name


def ladder(check: Baseline, results: Results) -> Axes:
    rungs = check.shown
    axes = panel(score_name(results), rows=[_name(rung) for rung in rungs])
    audited = [row for row, rung in enumerate(rungs) if rung.audited]
    intervals(axes, [as_shown(rung.score, results) for rung in rungs], audited)
    low = min(rung.score.low for rung in rungs)
    high = max(rung.score.high for rung in rungs)
    guess = check.ladder[0].score.value
    # Far off, the constant guess would squeeze the models into one spot; the table still has it.
    if guess > low - 2 * (high - low):
        mark(axes, as_shown(guess, results), "plain guess")
    return axes


def curve(check: Baseline, results: Results) -> Axes:
    axes = panel("Training rows", score_name(results))
    band(axes, [point.rows for point in check.curve], [as_shown(point.score, results) for point in check.curve])
    if check.training is not None:
        training = as_shown(check.training, results)
        axes.plot(check.curve[-1].rows, training, "D", color=ORANGE, label="on its own training rows")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return axes
