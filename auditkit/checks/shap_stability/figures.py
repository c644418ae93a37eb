import numpy as np
from matplotlib.axes import Axes

from auditkit.checks.shap_stability.evidence import Driver, ShapStability
from auditkit.display.charts import BLUE, GREY, ORANGE, intervals, label, mark, panel
from auditkit.results import Results
from auditkit.stats.estimates import Estimate

SHADES = ((BLUE, "low"), ("#c9b99b", "middle"), (ORANGE, "high"), (GREY, "category or gap"))


def _name(driver: Driver, rank: int) -> str:
    if driver.family:
        return f"{label(driver.name, f'Rank {rank}', 14)} and {len(driver.family)} more"
    return label(driver.name, f"Rank {rank}", 20)


def _shown(check: ShapStability) -> tuple[list[Driver], list[str]]:
    return check.shown, [_name(driver, rank) for rank, driver in enumerate(check.shown, 1)]


def importance(check: ShapStability, results: Results) -> Axes:
    drivers, names = _shown(check)
    axes = panel("Influence (mean absolute SHAP)", rows=names)
    spans = [Estimate(value=driver.importance, low=driver.low, high=driver.high) for driver in drivers]
    intervals(axes, spans, [row for row, driver in enumerate(drivers) if driver.above_noise])
    mark(axes, check.noise_level, "a shuffled column")
    return axes


def beeswarm(check: ShapStability, results: Results) -> Axes:
    drivers, names = _shown(check)
    axes = panel("Push on the prediction (SHAP)", rows=names)
    rng = np.random.default_rng(0)
    low, high = check.swarm_limits
    dots = []
    for row, counts in enumerate(np.array(driver.swarm.counts) for driver in drivers if driver.swarm):
        shade, place = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
        crowd = np.sqrt(counts.sum(axis=0) / counts.sum(axis=0).max())[place]
        xs = low + (place + rng.random(len(place))) * (high - low) / counts.shape[1]
        dots.append(np.column_stack([xs, row + rng.uniform(-0.4, 0.4, len(place)) * crowd, shade]))
    xs, ys, shades = rng.permutation(np.vstack(dots)).T
    # Thousands of vector dots would take WeasyPrint many seconds.
    axes.scatter(xs, ys, s=3, c=[SHADES[int(shade)][0] for shade in shades], linewidths=0, rasterized=True)
    for shade in np.unique(shades).astype(int):
        axes.plot([], [], "o", color=SHADES[shade][0], markersize=3.5, label=SHADES[shade][1])
    return axes
