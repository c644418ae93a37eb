"""Figures, drawn from stored numbers. A template asks for one as `check.function`."""

import importlib
import io
import warnings

import matplotlib
import matplotlib.style

from auditkit.render.figures.style import STYLE, key
from auditkit.results import Results


def draw(name: str, results: Results) -> bytes:
    check, _, function = name.partition(".")
    module = importlib.import_module(f"{__name__}.{check}")
    stream = io.BytesIO()
    # The user's own matplotlib settings must not reach the report.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        axes = getattr(module, function)(getattr(results.checks, check), results)
        key(axes)
        axes.figure.savefig(
            stream, format="svg", dpi=220, transparent=True, metadata={"Date": None, "Creator": None}
        )
    return stream.getvalue()
