"""The report's typeface: STIX, which comes with matplotlib, cut down to the letters in use."""

import functools
import io
from pathlib import Path

import matplotlib
from fontTools import subset
from fontTools.ttLib import TTFont

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
FAMILIES = ("STIXGeneral", "DejaVu Sans")
"""The second is for scripts that the first lacks."""
WIDE_FAMILIES = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
"""The usual fonts for Chinese, Japanese and Korean on Linux, Windows and macOS."""
ADDED_BY_LAYOUT = "•◦…‐"
FACES = {
    ("normal", "normal"): "STIXGeneral.ttf",
    ("bold", "normal"): "STIXGeneralBol.ttf",
    ("normal", "italic"): "STIXGeneralItalic.ttf",
}


@functools.cache
def _letters() -> frozenset[int]:
    return frozenset(
        code for file in ("STIXGeneral.ttf", "DejaVuSans.ttf") for code in TTFont(FOLDER / file).getBestCmap()
    )


def drawable(text: str) -> bool:
    """Whether a figure can show this text with the bundled fonts alone."""
    return text.isascii() or all(ord(letter) in _letters() for letter in text)


@functools.lru_cache(maxsize=len(FACES))
def cut_down(file: str, letters: frozenset[str]) -> bytes:
    font = TTFont(FOLDER / file, recalcTimestamp=False, lazy=True)
    stream = io.BytesIO()
    cutter = subset.Subsetter(subset.Options(hinting=False, drop_tables=["FFTM"], name_IDs=["*"], notdef_outline=True))
    cutter.populate(unicodes={*range(32, 127), *map(ord, {*letters, *ADDED_BY_LAYOUT})})
    cutter.subset(font)
    font.save(stream)
    return stream.getvalue()
