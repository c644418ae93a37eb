from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from auditkit.checks.tuning_plateau.evidence import Surrogate, TuningPlateau
from auditkit.display.charts import BLUE, GREY, ORANGE, PALE, as_shown, gains_chart, label, panel, score_name
from auditkit.results import Results


def trials(check: TuningPlateau, results: Results) -> Axes:
    search = check.searches[0]
    axes = panel("Trial (0 is the untuned model)", score_name(results))
    values = [search.start, *(trial.value for trial in search.trials)]
    best = list(accumulate(values, max))
    level = as_shown(best[-1], results)
    axes.axhspan(level - check.floor / 2, level + check.floor / 2, color=PALE, linewidth=0, label="noise")
    # One very poor trial must not flatten the rest; it is drawn on the lower edge.
    bottom = min(search.start, sorted(values)[len(values) // 5], best[-1] - check.floor)
    bottom -= 0.15 * (best[-1] - bottom)
    for name, colour, samplers in (
        ("random", GREY, {"start", "random"}),
        ("guided", BLUE, {"tpe", "gp"}),
        ("grid", BLUE, {"grid"}),
    ):
        drawn = [
            (at, as_shown(max(trial.value, bottom), results))
            for at, trial in enumerate(search.trials, 1)
            if trial.sampler in samplers
        ]
        if drawn:
            axes.plot(*zip(*drawn, strict=True), "o", color=colour, markersize=3, label=name)
    axes.step(
        range(len(best)), [as_shown(value, results) for value in best], where="post", color=BLUE, label="best so far"
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return axes


def gains(check: TuningPlateau, results: Results) -> Axes:
    named = [(label(search.model, "Your model", 20), search.gain) for search in check.searches]
    named += [(label(search.model, "Your model", 20) + "\non round 1", search.gain) for search in check.first_round]
    return gains_chart(score_name(results), named)


def _along(check: TuningPlateau, y: str) -> tuple[Axes, Surrogate]:
    assert check.surrogate is not None
    name = check.surrogate.parameter
    axes = panel(name, y)
    axes.set_xlabel(label(name, "Parameter"))
    if check.searches[0].space[name].log:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
    return axes, check.surrogate


def surrogate(check: TuningPlateau, results: Results) -> Axes:
    axes, belief = _along(check, score_name(results))
    mean = np.array([as_shown(value, results) for value in belief.mean])
    spread = 2 * np.array(belief.spread)
    tried = check.searches[0].trials
    axes.fill_between(belief.settings, mean - spread, mean + spread, color=PALE, linewidth=0, label="± 2 deviations")
    axes.plot(belief.settings, mean, color=BLUE)
    places = np.array([trial.params[belief.parameter] for trial in tried])
    axes.plot(places, [as_shown(trial.value, results) for trial in tried], "o", color=ORANGE, label="trials")
    return axes


def acquisition(check: TuningPlateau, results: Results) -> Axes:
    axes, belief = _along(check, "Expected improvement")
    axes.plot(belief.settings, belief.improvement, color=BLUE)
    return axes
