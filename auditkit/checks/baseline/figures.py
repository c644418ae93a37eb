from matplotlib.axes import Axes

from auditkit.checks.baseline.evidence import Baseline
from auditkit.display.charts import ORANGE, band, intervals, label, mark, panel
from auditkit.results import Results


def ladder(check: Baseline, results: Results) -> Axes:
    constant, *rungs = check.ladder
    names = [label(rung.name, "Your model", 22) + ", tuned" * rung.tuned for rung in rungs]
    axes = panel(f"{results.headline.label}, cross-validated", rows=names, wide=len(check.curve) < 2)
    intervals(axes, [rung.score for rung in rungs], [row for row, rung in enumerate(rungs) if rung.audited])
    low = min(rung.score.low for rung in rungs)
    high = max(rung.score.high for rung in rungs)
    # Far off, the constant guess would squeeze the models into one spot; the table still has it.
    if constant.score.value > low - 2 * (high - low):
        mark(axes, constant.score.value, "constant guess")
    return axes


def curve(check: Baseline, results: Results) -> Axes:
    axes = panel("Training rows", results.headline.label)
    band(axes, [point.rows for point in check.curve], [point.score for point in check.curve])
    if check.training is not None:
        axes.plot(check.curve[-1].rows, check.training, "D", color=ORANGE, label="on its own training rows")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return axes
