"""Figures, drawn from stored numbers."""

import base64
import contextlib
import inspect
import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from auditkit.display.charts import STYLE, key
from auditkit.display.fonts import FAMILIES, WIDE_FAMILIES, drawable
from auditkit.errors import InputError
from auditkit.results import Picture, Results

Chart = Callable[[Any, Results], Axes]
"""Draws a figure from a check's evidence and the results that hold it."""
UNSTAMPED = {"svg": {"Date": None, "Creator": None}, "png": {"Software": None}}


def _leave_to_the_viewer(text: Text, kind: str) -> None:
    """Write these letters as SVG text and not as outlines, so that the reader's own fonts can show them."""
    draw_text = text.draw

    def draw_as_text(renderer: RendererBase) -> None:
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            draw_text(renderer)

    if kind == "png":
        # Pixels are made here, so they need a font of this machine.
        installed = set(font_manager.get_font_names())
        text.set_fontfamily([*FAMILIES, *(family for family in WIDE_FAMILIES if family in installed)])
    text.draw = draw_as_text  # type: ignore[method-assign]


@contextlib.contextmanager
def _house_style() -> Iterator[None]:
    """The user's own matplotlib settings must not reach the report."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings(action="ignore"):
        yield


def _figure_of(drawn: Axes | Figure) -> Figure:
    figure = drawn.get_figure(root=True)
    assert figure is not None
    return figure


def _saved(figure: Figure, kind: str) -> bytes:
    for text in figure.findobj(Text):
        if not drawable(text.get_text()):
            _leave_to_the_viewer(text, kind)
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=220, transparent=True, metadata=UNSTAMPED[kind])
    # PDF/A forbids interpolated images, and WeasyPrint interpolates unless told how to render them.
    return stream.getvalue().replace(b"<image ", b'<image image-rendering="optimizeQuality" ')


def draw(chart: Chart, results: Results, section: str, kind: str = "svg") -> bytes:
    with _house_style():
        axes = chart(results.sections[section], results)
        key(axes)
        return _saved(_figure_of(axes), kind)


def as_picture(chart: Chart, results: Results, section: str) -> Picture:
    """A team's figure in a form that can be stored. Pixels, unlike SVG, can hold no script."""
    caption = inspect.getdoc(chart) or chart.__name__.replace("_", " ").capitalize() + "."
    with _house_style():
        figure = _figure_of(chart(results.sections[section], results))
        figure.set_layout_engine("constrained")
        return Picture(caption=caption, png=base64.b64encode(_saved(figure, "png")).decode())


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
