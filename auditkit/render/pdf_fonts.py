"""The fonts in a PDF: the same bytes on every machine, and no glyph that PDF/A forbids."""

import hashlib
import io
from collections.abc import Collection
from functools import partial
from typing import Any

from fontTools import subset
from fontTools.ttLib import TTFont

BUNDLED = "Audit"


class ForbiddenLetters(Exception):
    """Letters that no font has, or that are pictures, such as emoji in colour."""

    def __init__(self, letters: set[str]) -> None:
        self.letters = letters


def _cut_down(font: Any, glyphs: dict[int, str], _hinting: bool) -> None:
    """Cut a font down to the glyphs in use.

    WeasyPrint would use HarfBuzz-Subset where a machine has it, and elsewhere stamp each font with the clock.
    """
    face = TTFont(io.BytesIO(font.file_content), fontNumber=font.index, recalcTimestamp=False, recalcBBoxes=False)
    options = subset.Options(retain_gids=True, layout_features=[])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "BASE", "FFTM", "VORG", "vhea", "vmtx"]
    cutter = subset.Subsetter(options)
    cutter.populate(gids=[glyph for glyph in glyphs if glyph < font.glyph_count])
    cutter.subset(face)
    font.file_content = _saved(face)


def _saved(face: TTFont) -> bytes:
    stream = io.BytesIO()
    face.save(stream)
    return stream.getvalue()


class Fonts(dict[Any, Any]):
    """Takes the place of a WeasyPrint document's `fonts`, to which each font is added as the pages are painted."""

    def __init__(self, spelt: Collection[str] = ()) -> None:
        """`spelt` are the forbidden letters of a first attempt, which the page no longer holds."""
        super().__init__()
        self._spelt = spelt
        self._borrowed = set[str]()

    def __setitem__(self, key: Any, font: Any) -> None:
        font.subset = partial(_cut_down, font)
        font.clean = partial(self._embed, font)
        if font.family != BUNDLED:
            self._borrowed.add(f"{font.family} {hashlib.sha256(font.file_content).hexdigest()[:8]}")
        super().__setitem__(key, font)

    @property
    def borrowed(self) -> str:
        """Those that came from this machine, for letters that the bundled typeface lacks."""
        fonts = ", ".join(sorted(self._borrowed)) or "none"
        return f"{fonts}; {len(self._spelt)} letters lacking" if self._spelt else fonts

    def _embed(self, font: Any, glyphs: dict[int, str], hinting: bool) -> None:
        """Called once all the pages are painted."""
        if not self._spelt and (letters := self._forbidden_letters()):
            raise ForbiddenLetters(letters)
        type(font).clean(font, glyphs, hinting)
        if "fvar" in font.tables:
            # WeasyPrint saves a variable font once more, to fix its weight, and that stamps it too.
            face = TTFont(io.BytesIO(font.file_content), recalcTimestamp=False)
            face["head"].modified = face["head"].created
            font.file_content = _saved(face)

    def _forbidden_letters(self) -> set[str]:
        letters = set[str]()
        for font in self.values():
            letters.update(map(chr, font.missing))
            if font.png or font.svg or font.colr or font.bitmap:
                letters.update(*font.to_unicode.values())
        return {letter for letter in letters if not letter.isascii()}
