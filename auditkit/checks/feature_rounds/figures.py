from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from auditkit.checks.feature_rounds.evidence import FeatureRounds
from auditkit.display.charts import BLUE, as_shown, band, gains_chart, intervals, label, mark, panel, score_name
from auditkit.results import Results


def _names(check: FeatureRounds) -> list[str]:
    return [label(stage.name, f"Round {number}") for number, stage in enumerate(check.stages, 1)]


def stages(check: FeatureRounds, results: Results) -> Axes:
    axes = panel(score_name(results), rows=_names(check))
    intervals(axes, [as_shown(stage.score, results) for stage in check.stages], colours=(BLUE, BLUE))
    if (goal := results.provenance.study.get("goal")) is not None:
        mark(axes, as_shown(float(goal), results), "goal")
    return axes


def gains(check: FeatureRounds, results: Results) -> Axes:
    named = [
        *zip(_names(check), (stage.gain for stage in check.stages), strict=True),
        ("Tuning", check.from_tuning),
    ]
    return gains_chart(score_name(results), [(name, gain) for name, gain in named if gain is not None])


def subsets(check: FeatureRounds, results: Results) -> Axes:
    axes = panel("Columns kept", score_name(results))
    sizes = [subset.columns for subset in check.subsets]
    band(axes, sizes, [as_shown(subset.score, results) for subset in check.subsets])
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    return axes
