"""Figures, drawn from stored numbers. A template asks for one as `check.function`."""

import importlib
import io
import warnings

import matplotlib
import matplotlib.style

from auditkit.render.figures.style import STYLE, key
from auditkit.results import Results

UNSTAMPED = {"svg": {"Date": None, "Creator": None}, "png": {"Software": None}}


def draw(name: str, results: Results, kind: str = "svg") -> bytes:
    check, _, function = name.partition("-")
    module = importlib.import_module(f"{__name__}.{check}")
    stream = io.BytesIO()
    # The user's own matplotlib settings must not reach the report.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        axes = getattr(module, function)(dict([*results.checks, *results.review])[check], results)
        key(axes)
        axes.figure.savefig(stream, format=kind, dpi=220, transparent=True, metadata=UNSTAMPED[kind])
    # PDF/A forbids interpolated images, and WeasyPrint interpolates unless told how to render them.
    return stream.getvalue().replace(b"<image ", b'<image image-rendering="optimizeQuality" ')
