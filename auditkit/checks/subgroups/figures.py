from matplotlib.axes import Axes

from auditkit.checks.subgroups.evidence import Subgroup, Subgroups
from auditkit.display.charts import BLUE, GREY, ORANGE, as_shown, in_percent, intervals, label, mark, panel, score_name
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

MOST_ROWS = 10


def _chart(axis: str, values: list[tuple[Subgroup, Estimate]], marked: list[Subgroup]) -> Axes:
    """Where there are too many groups, the marked ones are kept, and then the largest."""
    ranked = sorted(values, key=lambda entry: (entry[0] not in marked, len(entry[0].columns), -entry[0].rows))
    shown = [entry for entry in values if entry in ranked[:MOST_ROWS]]
    axes = panel(axis, rows=[label(group.words, longest=26) for group, _ in shown])
    rows = [row for row, (group, _) in enumerate(shown) if group in marked]
    intervals(axes, [value for _, value in shown], rows, (BLUE, ORANGE))
    return axes


def _weak(check: Subgroups) -> list[Subgroup]:
    return [group for group in check.groups if group.weak]


def scores(check: Subgroups, results: Results) -> Axes:
    values = [(group, as_shown(group.score, results)) for group in check.groups if group.score]
    axes = _chart(score_name(results), values, _weak(check))
    mark(axes, as_shown(results.headline.value, results), "all rows", GREY)
    return axes


def bias(check: Subgroups, results: Results) -> Axes:
    values = [(group, group.bias) for group in check.groups if group.bias]
    if results.data.classes:
        axes = _chart("Predicted − actual, points", [(group, in_percent(gap)) for group, gap in values], _weak(check))
    else:
        axes = _chart("Predicted − actual", values, _weak(check))
    mark(axes, 0, "no bias", GREY)
    return axes


def flagged(check: Subgroups, results: Results) -> Axes:
    protected = [group for group in check.groups if group.column in check.protected]
    values = [(group, in_percent(group.selection_rate)) for group in protected if group.selection_rate]
    unequal = [entry for entry in check.disparities if entry.large and entry.measure == "selection_ratio"]
    ends = [check.groups[place] for entry in unequal for place in (entry.lower, entry.higher)]
    axes = _chart("Flagged, %", values, ends)
    axes.set_xlim(left=0)
    return axes
