import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from auditkit.checks.errors.evidence import Errors
from auditkit.display.charts import BLUE, GREY, INK, ORANGE, PALE, band, in_units, label, panel
from auditkit.results import Results

SHOWN_CLASSES = 8
DASHED = (0, (3, 2))


def gains(check: Errors, results: Results) -> Axes:
    assert check.binary is not None
    deciles = check.binary.deciles
    axes = panel("Rows taken, highest score first", "Positives reached")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=DASHED, linewidth=1, label="at random")
    band(axes, [decile.reached for decile in deciles], [decile.gain for decile in deciles])
    axes.plot([0, deciles[0].reached], [0, deciles[0].gain.value], color=BLUE)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes


def confusion(check: Errors, results: Results) -> Axes:
    """Each cell is a bar as long as its share of the actual class."""
    assert check.multiclass is not None
    classes = check.multiclass.classes[:SHOWN_CLASSES]
    weights = np.array(check.multiclass.confusion)
    shares = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))[:SHOWN_CLASSES, :SHOWN_CLASSES]
    names = [f"{label(entry.name or 'other', longest=14)} ({place})" for place, entry in enumerate(classes, 1)]
    axes = panel("Predicted class, as numbered at the left", rows=names)
    axes.grid(False)
    axes.set_xticks(range(len(names)), [f"({place + 1})" for place in range(len(names))])
    axes.set_xlim(-0.5, len(names) - 0.5)
    down, across = np.nonzero(shares)
    colours = np.where(down == across, BLUE, ORANGE).tolist()
    axes.barh(down, 0.9 * shares[down, across], 0.8, across - 0.45, color=colours, alpha=0.4)
    for row, column in zip(down, across, strict=True):
        if shares[row, column] >= 0.005:
            axes.text(int(column), int(row), f"{100 * shares[row, column]:.0f}", ha="center", va="center", color=INK)
    return axes


def fit(check: Errors, results: Results) -> Axes:
    assert check.regression is not None
    bands = check.regression.bands
    predicted = [entry.predicted for entry in bands]
    axes = panel("Predicted", "Actual, on average")
    axes.plot(predicted, predicted, color=GREY, linestyle=DASHED, linewidth=1, label="perfect")
    band(axes, predicted, [entry.actual for entry in bands])
    in_units(axes.xaxis, axes.yaxis)
    return axes


def residuals(check: Errors, results: Results) -> Axes:
    assert check.regression is not None
    bands = check.regression.bands
    predicted = [entry.predicted for entry in bands]
    axes = panel("Predicted", "Predicted less actual")
    low, high = np.array([entry.middle for entry in bands]).T
    axes.fill_between(predicted, low, high, color=PALE, linewidth=0, label="8 rows in 10")
    axes.axhline(0, color=GREY, linestyle=DASHED, linewidth=1)
    axes.plot(predicted, [entry.bias.value for entry in bands], "o-", color=BLUE, label="average")
    in_units(axes.xaxis, axes.yaxis)
    return axes
