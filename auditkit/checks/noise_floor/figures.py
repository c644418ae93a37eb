from matplotlib.axes import Axes

from auditkit.checks.noise_floor.evidence import NoiseFloor
from auditkit.display.charts import BLUE, GREY, PALE, as_shown, intervals, mark, panel, score_name
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

MOST_FOLDS = 10


def folds(check: NoiseFloor, results: Results) -> Axes:
    shown = check.folds[:MOST_FOLDS]
    axes = panel(score_name(results), rows=[f"Part {number}" for number in range(1, len(shown) + 1)])
    intervals(axes, [as_shown(fold, results) for fold in shown], colours=(BLUE, BLUE))
    mean = sum(fold.value for fold in check.folds) / len(check.folds)
    mark(axes, as_shown(mean, results), "mean", GREY)
    return axes


def spreads(check: NoiseFloor, results: Results) -> Axes:
    others = {
        "Luck alone": check.sampling,
        "From class counts": check.hanley_mcneil,
        "Between seeds": check.seed_spread,
    }
    known = {name: Estimate(value=value, low=value, high=value) for name, value in others.items() if value is not None}
    axes = panel("Standard deviation", rows=["Between parts", *known])
    intervals(axes, [check.spread, *known.values()], [0])
    axes.set_xlim(left=-0.03 * max(check.spread.high, check.sampling))
    return axes


def bootstrap(check: NoiseFloor, results: Results) -> Axes:
    assert check.bootstrap is not None
    axes = panel(score_name(results), "Refits")
    middle = as_shown(check.bootstrap.middle, results)
    axes.axvspan(middle.low, middle.high, color=PALE, linewidth=0, label="all but the outermost")
    axes.hist([as_shown(score, results) for score in check.bootstrap.scores], bins=15, color=BLUE, rwidth=0.9)
    mark(axes, middle.value, "median")
    return axes
