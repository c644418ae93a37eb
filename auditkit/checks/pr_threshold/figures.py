from collections.abc import Sequence

from matplotlib.axes import Axes

from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.display.charts import BLUE, GREY, INK, ORANGE, PALE, mark, panel
from auditkit.results import Results


def _unit_square(x: str, y: str) -> Axes:
    axes = panel(x, y)
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 1.03))
    return axes


def precision_recall(check: PrThreshold, results: Results) -> Axes:
    axes = _unit_square("Cases caught (recall)", "Flags right (precision)")
    axes.plot(check.curves.recall, check.curves.precision, color=BLUE)
    axes.axhline(check.prevalence, color=GREY, linestyle=(0, (3, 2)), linewidth=1, label="chance")
    styles = {
        "chosen": ("o", ORANGE, "proposed"),
        "default": ("s", GREY, "0.5"),
        "current": ("^", INK, "in use"),
    }
    for point in check.points:
        if point.precision is not None:
            marker, colour, name = styles[point.name]
            axes.plot(point.recall.value, point.precision.value, marker, color=colour, label=name)
    return axes


def roc(check: PrThreshold, results: Results) -> Axes:
    axes = _unit_square("False positive rate", "Recall")
    axes.plot([*check.curves.false_positive_rate, 0], [*check.curves.recall, 0], color=BLUE)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=(0, (3, 2)), linewidth=1, label="chance")
    chosen = check.points[0]
    axes.plot(
        chosen.counts[1] / (chosen.counts[1] + chosen.counts[3]),
        chosen.recall.value,
        "o",
        color=ORANGE,
        label="proposed",
    )
    return axes


def _as_given(lines: Sequence[float], check: PrThreshold, results: Results) -> Sequence[float]:
    """Scores in which higher is safer were turned round, and the reader knows them as they came."""
    if not results.model.higher_is_safer:
        return lines
    return [1 - line if check.probabilities else -line for line in lines]


def sweep(check: PrThreshold, results: Results) -> Axes:
    curves = check.curves
    costs = check.rule == "costs"
    lines = _as_given(curves.thresholds, check, results)
    axes = panel("Decision line", "Cost a row" if costs else "Score")
    if check.as_good is not None:
        low, high = sorted(_as_given(check.as_good, check, results))
        axes.axvspan(low, high, color=PALE, linewidth=0)
    if not costs:
        axes.plot(lines, curves.precision, color=GREY, linewidth=1, label="right")
        axes.plot(lines, curves.recall, color=GREY, linewidth=1, linestyle=":", label="caught")
    axes.plot(lines, curves.objective, color=BLUE, label="cost" if costs else "F1")
    mark(axes, _as_given([check.points[0].threshold], check, results)[0], "proposed")
    axes.set_ylim(bottom=0)
    return axes
