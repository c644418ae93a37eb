from matplotlib.axes import Axes

from auditkit.checks.champion.evidence import Comparison
from auditkit.display.charts import BLUE, GREY, ORANGE, gains_chart, mark, panel, score_name
from auditkit.results import Results


def gain(check: Comparison, results: Results) -> Axes:
    axes = gains_chart(score_name(results), [("New model", check.gain)])
    mark(axes, check.margin or None, "pass mark", GREY)
    return axes


def swaps(check: Comparison, results: Results) -> Axes:
    swapped = check.swaps
    if swapped.positives_gained is not None and swapped.positives_lost is not None:
        counts = {
            "Now caught": swapped.positives_gained,
            "Now missed": swapped.positives_lost,
            "False alarms gone": swapped.gained - swapped.positives_gained,
            "New false alarms": swapped.lost - swapped.positives_lost,
        }
    elif results.data.classes:
        counts = {"Now right": swapped.gained, "Now wrong": swapped.lost}
    else:
        counts = {"Now closer": swapped.gained, "Now further off": swapped.lost}
    axes = panel("Rows", rows=list(counts))
    bars = axes.barh(range(len(counts)), list(counts.values()), height=0.55, color=[BLUE, ORANGE])
    axes.bar_label(bars, [f"{count:,}" for count in counts.values()], padding=3)
    axes.set_xlim(0, 1.3 * max(*counts.values(), 4))
    return axes
