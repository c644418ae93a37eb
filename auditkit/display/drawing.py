"""Figures, drawn from stored numbers."""

import base64
import inspect
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.axes import Axes
from PIL import Image

from auditkit.display.charts import STYLE, key
from auditkit.errors import InputError
from auditkit.results import Picture, Results

Chart = Callable[[Any, Results], Axes]
"""Draws a figure from a check's evidence and the results that hold it."""
UNSTAMPED = {"svg": {"Date": None, "Creator": None}, "png": {"Software": None}}


def draw(chart: Chart, results: Results, section: str, kind: str = "svg") -> bytes:
    stream = io.BytesIO()
    # The user's own matplotlib settings must not reach the report.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        axes = chart(results.sections[section], results)
        key(axes)
        figure = axes.get_figure(root=True)
        assert figure is not None
        figure.savefig(stream, format=kind, dpi=220, transparent=True, metadata=UNSTAMPED[kind])
    # PDF/A forbids interpolated images, and WeasyPrint interpolates unless told how to render them.
    return stream.getvalue().replace(b"<image ", b'<image image-rendering="optimizeQuality" ')


def as_picture(chart: Chart, results: Results, section: str) -> Picture:
    """A figure in a form that can be stored. Pixels, unlike SVG, can hold no script."""
    caption = inspect.getdoc(chart) or chart.__name__.replace("_", " ").capitalize() + "."
    return Picture(caption=caption, png=base64.b64encode(draw(chart, results, section, "png")).decode())


def as_image(picture: Picture, kind: str) -> bytes:
    """A stored picture as a file like those that `draw` makes."""
    try:
        png = base64.b64decode(picture.png)
        width, height = Image.open(io.BytesIO(png), formats=["PNG"]).size
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError("A figure in the results is damaged. Run the audit again.") from None
    if kind == "png":
        return png
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<image image-rendering="optimizeQuality" width="{width}" height="{height}" '
        f'href="data:image/png;base64,{picture.png}"/></svg>'
    ).encode()
