from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from auditkit.checks.segments.evidence import Segments
from auditkit.display.charts import BLUE, GREY, ORANGE, in_units, intervals, mark, panel
from auditkit.results import Results

MEASURES = {"cost": "Cost of a row", "wrong": "Wrong decisions", "error": "Average error"}


def errors(check: Segments, results: Results) -> Axes:
    names = [f"{place}, {'weak' if entry.weak else 'hard'}" for place, entry in enumerate(check.segments, 1)]
    axes = panel(MEASURES[check.measure], rows=names)
    weak = [row for row, segment in enumerate(check.segments) if segment.weak]
    intervals(axes, [segment.error for segment in check.segments], weak, (BLUE, ORANGE))
    mark(axes, check.error, "all rows", GREY)
    axes.set_xlim(left=0)
    if check.measure == "wrong":
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    else:
        in_units(axes.xaxis)
    return axes
