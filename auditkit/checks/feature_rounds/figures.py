from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from auditkit.checks.feature_rounds.evidence import FeatureRounds
from auditkit.display.charts import BLUE, band, gains_chart, intervals, label, mark, panel
from auditkit.results import Results


def _names(check: FeatureRounds) -> list[str]:
    return [label(stage.name, f"Round {number}") for number, stage in enumerate(check.stages, 1)]


def stages(check: FeatureRounds, results: Results) -> Axes:
    axes = panel(results.headline.label, rows=_names(check))
    intervals(axes, [stage.score for stage in check.stages], colours=(BLUE, BLUE))
    mark(axes, results.provenance.study.get("goal"), "goal")
    return axes


def gains(check: FeatureRounds, results: Results) -> Axes:
    named = [
        *zip(_names(check), (stage.gain for stage in check.stages), strict=True),
        ("Tuning", check.from_tuning),
    ]
    return gains_chart(results.headline.label, [(name, gain) for name, gain in named if gain is not None])


def subsets(check: FeatureRounds, results: Results) -> Axes:
    axes = panel("Columns kept", results.headline.label, wide=True)
    sizes = [subset.columns for subset in check.subsets]
    band(axes, sizes, [subset.score for subset in check.subsets])
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    return axes
