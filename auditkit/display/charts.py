"""One look for all figures, and the chart that most of them are."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from auditkit.display.fonts import FAMILIES
from auditkit.display.scores import Value, metric_name, shown
from auditkit.display.text import printable, shorten
from auditkit.results import Results
from auditkit.stats.estimates import Difference, Estimate

# Blue against orange, from Okabe and Ito's palette, stays distinct under every common colour blindness.
BLUE = "#0b6aa2"
ORANGE = "#d55e00"
GREY = "#8a939c"
INK = "#1d2730"
PALE = "#dfe9f1"
WIDTH = 3.4
HEIGHT = 2.15
STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, HEIGHT),
    "font.family": FAMILIES,
    "font.size": 9.5,
    "text.parse_math": False,
    "text.color": INK,
    "svg.hashsalt": "auditkit",
    "svg.fonttype": "path",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e9ec",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.borderaxespad": 0,
}


def label(text: str, instead: str = "", longest: int = 23) -> str:
    """The user's text, cut to fit. `instead` is for text with nothing to show."""
    text = printable(text).strip()
    wide_letters = any(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return shorten(text, longest // 2 if wide_letters else longest) or instead


def sentence_case(text: str) -> str:
    return label(text[:1].upper() + text[1:], longest=44)


def score_name(results: Results) -> str:
    """The headline's metric, for an axis."""
    return metric_name(results.headline.metric, results.headline.label)


def as_shown(value: Value, results: Results) -> Value:
    """A value of the headline's metric, with a loss as a positive error."""
    return shown(value, results.headline.metric)


def in_percent(share: Estimate) -> Estimate:
    return Estimate(value=100 * share.value, low=100 * share.low, high=100 * share.high)


def panel(x: str, y: str | None = None, rows: Sequence[str] = ()) -> Axes:
    """Axes with numbers up the side, or else with a labelled row for each of `rows`, first on top."""
    height = max(HEIGHT, 0.6 + 0.175 * len(rows))
    figure = Figure(figsize=(WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_xlabel(sentence_case(x))
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    left = 0.62
    if rows:
        axes.set_yticks(range(len(rows)), rows)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.grid(axis="x")
        widest = max(tick.get_window_extent().width for tick in axes.get_yticklabels())
        left = widest / figure.dpi + 0.12
    else:
        axes.set_ylabel(sentence_case(y or ""))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
    axes.set_position((left / WIDTH, 0.42 / height, 1 - (left + 0.14) / WIDTH, 1 - 0.64 / height))
    return axes


def _short_amount(value: float, _: int) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= 10_000 and abs(value) >= size and round(value / size, 1) == value / size:
            return f"{value / size:g}{letter}".replace("-", "−")
    return f"{round(value, 12) + 0.0:.10g}".replace("-", "−")


def in_units(*axes: Axis) -> None:
    """For amounts of any size: large ones are shortened, as 250k, to fit the margin."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(_short_amount))


def key(axes: Axes) -> None:
    """The legend, in a row above the axes where it can hide nothing."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="upper right", ncols=5)


def intervals(
    axes: Axes,
    estimates: Sequence[Estimate],
    marked: Collection[int] = (),
    colours: tuple[str, str] = (GREY, BLUE),
) -> None:
    """A dot with its interval on each row."""
    for row, estimate in enumerate(estimates):
        colour = colours[row in marked]
        axes.plot([estimate.low, estimate.high], [row, row], color=colour, solid_capstyle="butt")
        axes.plot(estimate.value, row, "o", color=colour)


def gains_chart(metric: str, named: Sequence[tuple[str, Difference]]) -> Axes:
    """Each gain against a line at 0, in blue if it is detectable."""
    axes = panel(f"Improvement in {metric}", rows=[name for name, _ in named])
    gains = [gain for _, gain in named]
    intervals(axes, gains, [row for row, gain in enumerate(gains) if gain.verdict == "better"])
    mark(axes, 0, "no gain")
    return axes


def band(axes: Axes, xs: Sequence[float], estimates: Sequence[Estimate]) -> None:
    axes.fill_between(xs, [at.low for at in estimates], [at.high for at in estimates], color=PALE, linewidth=0)
    axes.plot(xs, [at.value for at in estimates], "o-", color=BLUE)


def mark(axes: Axes, x: float | None, name: str, colour: str = ORANGE) -> None:
    """A dashed upright line, named in the legend."""
    if x is not None:
        axes.axvline(x, color=colour, linestyle=(0, (3, 2)), linewidth=1, label=name)
