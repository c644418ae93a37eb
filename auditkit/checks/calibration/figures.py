from matplotlib.axes import Axes

from auditkit.checks.calibration.evidence import Calibration
from auditkit.display.charts import BLUE, GREY, panel
from auditkit.results import Results


def reliability(check: Calibration, results: Results) -> Axes:
    axes = panel("Predicted probability", "Observed share", wide=True)
    top = max(max(entry.predicted, entry.observed.high) for entry in check.bins)
    axes.plot([0, top], [0, top], color=GREY, linestyle=(0, (3, 2)), linewidth=1, label="perfect")
    predicted = [entry.predicted for entry in check.bins]
    axes.vlines(predicted, [at.observed.low for at in check.bins], [at.observed.high for at in check.bins], BLUE)
    axes.plot(predicted, [entry.observed.value for entry in check.bins], "o-", color=BLUE, linewidth=0.8)
    return axes
