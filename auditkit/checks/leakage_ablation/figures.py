from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from auditkit.checks.leakage_ablation.evidence import Leakage
from auditkit.display.charts import BLUE, GREY, ORANGE, as_shown, intervals, label, mark, panel, score_name
from auditkit.results import Results


def _steps(check: Leakage) -> list[str]:
    return [
        f"− {label(peel.removed[0], f'step {step}', 17)}" + (f" +{len(peel.removed) - 1}" if peel.removed[1:] else "")
        for step, peel in enumerate(check.peels, 1)
    ]


def with_and_without(check: Leakage, results: Results) -> Axes:
    first, *others = check.suspects
    removed = f"{len(check.suspects)} columns" if others else label(first, "it", 15)
    axes = panel(score_name(results), rows=["All columns", f"Without {removed}"])
    scores = [as_shown(score, results) for score in (check.with_suspects, check.without_suspects) if score]
    intervals(axes, scores, [0], (BLUE, ORANGE))
    mark(axes, as_shown(results.headline.constant, results), "plain guess", GREY)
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
