from matplotlib.axes import Axes

from auditkit.checks.noise_floor.evidence import NoiseFloor
from auditkit.display.charts import BLUE, GREY, PALE, intervals, mark, panel
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

MOST_FOLDS = 10


def folds(check: NoiseFloor, results: Results) -> Axes:
    shown = check.folds[:MOST_FOLDS]
    axes = panel(results.headline.label, rows=[f"Fold {number}" for number in range(1, len(shown) + 1)])
    intervals(axes, shown, colours=(BLUE, BLUE))
    mark(axes, sum(fold.value for fold in check.folds) / len(check.folds), "mean", GREY)
    return axes


def spreads(check: NoiseFloor, results: Results) -> Axes:
    others = {
        "Sampling alone": check.sampling,
        "Hanley-McNeil": check.hanley_mcneil,
        "Over seeds": check.seed_spread,
    }
    known = {name: Estimate(value=value, low=value, high=value) for name, value in others.items() if value is not None}
    axes = panel("Standard deviation", rows=["Over folds", *known])
    intervals(axes, [check.spread, *known.values()], [0])
    axes.set_xlim(left=-0.03 * max(check.spread.high, check.sampling))
    return axes


def bootstrap(check: NoiseFloor, results: Results) -> Axes:
    assert check.bootstrap is not None
    axes = panel(results.headline.label, "Refits", wide=True)
    middle = check.bootstrap.middle
    axes.axvspan(middle.low, middle.high, color=PALE, linewidth=0, label="all but the outermost")
    axes.hist(check.bootstrap.scores, bins=15, color=BLUE, rwidth=0.9)
    mark(axes, middle.value, "median")
    return axes
