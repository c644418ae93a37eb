from matplotlib.axes import Axes

from auditkit.checks.subgroups.evidence import Subgroups
from auditkit.display.charts import BLUE, GREY, ORANGE, intervals, label, mark, panel
from auditkit.results import Results

MOST_ROWS = 16


def scores(check: Subgroups, results: Results) -> Axes:
    judged = [(group, group.score) for group in check.groups if group.score is not None]
    if len(judged) > MOST_ROWS:
        judged = sorted(judged, key=lambda entry: entry[1].value)[:MOST_ROWS]
    names = [
        f"{label(group.column, 'Group', 18)}: {label(group.level or 'rare levels', str(row), 22)}"
        for row, (group, _) in enumerate(judged, 1)
    ]
    axes = panel(results.headline.label, rows=names, wide=True)
    weak = [row for row, (group, _) in enumerate(judged) if group.weak]
    intervals(axes, [score for _, score in judged], weak, (BLUE, ORANGE))
    mark(axes, results.headline.value, "all rows", GREY)
    return axes
