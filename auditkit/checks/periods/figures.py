from matplotlib.axes import Axes

from auditkit.checks.periods.evidence import Change, Periods
from auditkit.display.charts import ORANGE, as_shown, band, in_percent, mark, panel, score_name
from auditkit.results import Results

LETTERS_ACROSS = 30


def _timeline(check: Periods, measure: str, change: Change | None) -> Axes:
    """As many periods are named as fit, counting back from the latest."""
    axes = panel("Period", measure)
    names = [period.first for period in check.periods]
    room = max(LETTERS_ACROSS // (max(map(len, names)) + 2), 1)
    places = range(len(names) - 1, -1, -len(names) // room)
    axes.set_xticks(places, [names[place] for place in places])
    # The name under the latest period is centred on it, and must not be cut off.
    axes.set_xlim(-0.5, (len(names) - 1) * 1.1 + 0.2)
    if change is not None and change.decays:
        mark(axes, change.since - 0.5, "decay")
    return axes


def scores(check: Periods, results: Results) -> Axes:
    axes = _timeline(check, score_name(results), check.score)
    band(axes, range(len(check.periods)), [as_shown(period.score, results) for period in check.periods])
    return axes


def outcomes(check: Periods, results: Results) -> Axes:
    measure = {"binary": "Positive, %", "multiclass": "Right answers, %", "regression": "Average outcome"}
    axes = _timeline(check, measure[results.data.task], None)
    places = range(len(check.periods))
    observed = [period.observed for period in check.periods]
    band(axes, places, [in_percent(share) for share in observed] if results.data.classes else observed)
    axes.lines[-1].set_label("actual")
    scale = 100 if results.data.classes else 1
    if predicted := [scale * period.predicted for period in check.periods if period.predicted is not None]:
        axes.plot(places, predicted, "s--", color=ORANGE, linewidth=1, markersize=3, label="predicted")
    return axes
