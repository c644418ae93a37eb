import numpy as np
from matplotlib.axes import Axes

from auditkit.checks.effects.evidence import Driver, Effects
from auditkit.display.charts import BLUE, GREY, ORANGE, PALE, in_percent, in_units, intervals, label, mark, panel
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

SCALES = {"probability": "Change, in points", "score": "Change in score", "target": "Change in prediction"}


def _scaled(check: Effects, driver: Driver) -> list[Estimate]:
    effects = [point.effect for point in driver.points]
    return list(map(in_percent, effects)) if check.scale == "probability" else effects


def _levels(check: Effects, driver: Driver) -> Axes:
    ranked = sorted(zip(_scaled(check, driver), driver.points, strict=True), key=lambda entry: -entry[0].value)
    axes = panel(SCALES[check.scale], rows=[label(point.level or "", "blank", 18) for _, point in ranked])
    intervals(axes, [effect for effect, _ in ranked], colours=(BLUE, BLUE))
    mark(axes, 0, "average", GREY)
    in_units(axes.xaxis)
    return axes


def _curve(check: Effects, driver: Driver) -> Axes:
    effects = _scaled(check, driver)
    places = np.array([point.at for point in driver.points])
    values = [at.value for at in effects]
    axes = panel("", SCALES[check.scale])
    axes.set_xlabel(label(driver.column, "Input", 40))
    axes.fill_between(places, [at.low for at in effects], [at.high for at in effects], color=PALE, linewidth=0)
    axes.plot(places, values, ".-", color=BLUE)
    for direction in check.directions:
        if direction.column == driver.column and direction.verdict == "broken" and direction.reversal:
            stretch = slice(direction.reversal.start, direction.reversal.end + 1)
            axes.plot(places[stretch], values[stretch], ".-", color=ORANGE, label="against the declared direction")
    in_units(axes.xaxis, axes.yaxis)
    return axes


def _effect(check: Effects, driver: Driver) -> Axes:
    return _levels(check, driver) if driver.categorical else _curve(check, driver)


def first(check: Effects, results: Results) -> Axes:
    return _effect(check, check.drivers[0])


def second(check: Effects, results: Results) -> Axes:
    return _effect(check, check.drivers[1])
