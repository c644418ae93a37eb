from matplotlib.axes import Axes

from auditkit.checks.shift.evidence import Shift
from auditkit.display.charts import BLUE, GREY, ORANGE, intervals, label, mark, panel
from auditkit.results import Results

MOST_ROWS = 8


def distances(check: Shift, results: Results) -> Axes:
    shown = check.columns[:MOST_ROWS]
    names = [label(entry.column, f"Rank {rank}", 20) for rank, entry in enumerate(shown, 1)]
    axes = panel("Share of rows that moved", rows=names)
    intervals(
        axes, [entry.distance for entry in shown], [k for k, entry in enumerate(shown) if entry.shifted], (BLUE, ORANGE)
    )
    mark(axes, results.cutoffs["shift"], "cut-off", GREY)
    axes.xaxis.set_major_formatter("{x:.0%}")
    return axes
