from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from auditkit.checks.leakage_ablation.evidence import Leakage
from auditkit.display.charts import BLUE, GREY, ORANGE, intervals, label, mark, panel
from auditkit.results import Results


def _steps(check: Leakage) -> list[str]:
    return [
        f"− {label(peel.removed[0], f'step {step}', 17)}" + (f" +{len(peel.removed) - 1}" if peel.removed[1:] else "")
        for step, peel in enumerate(check.peels, 1)
    ]


def peeling(check: Leakage, results: Results) -> Axes:
    axes = panel(check.label, rows=["All columns", *_steps(check)])
    suspects = [row for row, peel in enumerate(check.peels, 1) if peel.suspect]
    intervals(axes, [check.everything, *(peel.score for peel in check.peels)], suspects, (BLUE, ORANGE))
    return axes


def growth(check: Leakage, results: Results) -> Axes:
    axes = panel("Growth of the error", rows=_steps(check))
    growths = [max(peel.growth, 0.1) for peel in check.peels]
    colours = [ORANGE if peel.suspect else BLUE for peel in check.peels]
    axes.barh(range(len(growths)), [value - 1 for value in growths], 0.5, left=1, color=colours)
    mark(axes, results.cutoffs["suspect_growth"], "cut-off", GREY)
    top = max(*growths, results.cutoffs["suspect_growth"]) * 1.15
    ticks = [tick for tick in ((1, 2, 3, 5, 10) if top < 15 else (10**power for power in range(9))) if tick <= top]
    ticks = ticks[:: 1 + len(ticks) // 6]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:,}×" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(min(*growths, 1) * 0.95, top)
    return axes
