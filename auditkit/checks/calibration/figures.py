from matplotlib.axes import Axes

from auditkit.checks.calibration.evidence import Calibration
from auditkit.display.charts import GREY, band, in_percent, panel
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

DASHED = (0, (3, 2))


def reliability(check: Calibration, results: Results) -> Axes:
    axes = panel("Chance given, %", "What happened, %")
    predicted = [100 * entry.predicted for entry in check.bins]
    observed = [in_percent(entry.observed) for entry in check.bins]
    ends = [min(predicted), max(predicted)]
    axes.plot(ends, ends, color=GREY, linestyle=DASHED, linewidth=1, label="perfect")
    band(axes, predicted, observed)
    return axes


def gaps(check: Calibration, results: Results) -> Axes:
    axes = panel("Chance given, %", "Too high by, points")
    axes.axhline(0, color=GREY, linestyle=DASHED, linewidth=1, label="perfect")
    excess = [
        Estimate(
            value=entry.predicted - entry.observed.value,
            low=entry.predicted - entry.observed.high,
            high=entry.predicted - entry.observed.low,
        )
        for entry in check.bins
    ]
    band(axes, [100 * entry.predicted for entry in check.bins], [in_percent(gap) for gap in excess])
    return axes
