"""The report as a PDF/A-3b file, with its results attached."""

import base64
import contextlib
import datetime
import io
import platform
import re
import shutil
import warnings
import zlib
from importlib import metadata
from typing import Any

import pydyf

from auditkit.errors import FormatError
from auditkit.render.pdf_fonts import Fonts, ForbiddenLetters

SETTERS = ("auditkit", "weasyprint", "pydyf", "matplotlib", "fonttools", "pillow", "jinja2", "markdown-it-py")
INLINE_SVG = re.compile(r"(?<=data:image/svg\+xml;base64,)[\w+/=]+")
FONTS_KEY = "MachineFonts"
LINUX_INSTALLS = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0",
    "dnf": "sudo dnf install pango",
    "pacman": "sudo pacman -S pango",
    "apk": "sudo apk add pango",
    "zypper": "sudo zypper install libpango-1_0-0",
}
OTHER_INSTALLS = {
    "Darwin": "brew install pango",
    "Windows": "pacman -S mingw-w64-x86_64-pango (in MSYS2, from msys2.org)",
}


def pango_install_command() -> str:
    local = next((command for tool, command in LINUX_INSTALLS.items() if shutil.which(tool)), None)
    return OTHER_INSTALLS.get(platform.system()) or local or "conda install -c conda-forge pango"


def _weasyprint() -> Any:
    try:
        # Without Pango it prints advice of its own before it fails.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "HarfBuzz-Subset")  # Fonts are cut down without it.
            import weasyprint
    except OSError:
        raise FormatError(
            f"The PDF was not written: it needs the Pango library. Install it with `{pango_install_command()}`, "
            "then run `auditkit render` on results.json."
        ) from None
    return weasyprint


def _setters(weasyprint: Any, look: str) -> str:
    """All that shapes the pages besides results and fonts, so that `verify` knows whether to expect the same bytes."""
    native = weasyprint.text.ffi
    harfbuzz = next(major for major in range(99, -1, -1) if native.harfbuzz.hb_version_atleast(major, 0, 0))
    parts = [f"{name} {metadata.version(name)}" for name in SETTERS]
    parts += [f"Pango {native.pango.pango_version()}", f"HarfBuzz {harfbuzz}", f"zlib {zlib.ZLIB_RUNTIME_VERSION}"]
    return ", ".join([*parts, f"templates {look}"])


def _typeset(page: str, results_json: str, date: datetime.date, look: str, fonts: Fonts) -> bytes:
    weasyprint = _weasyprint()
    # Everything is inline, so nothing that the page names is fetched from a file or the network.
    fetcher = weasyprint.URLFetcher(allowed_protocols=["data"])
    moment = datetime.datetime.combine(date, datetime.time(), datetime.UTC)
    attachment = weasyprint.Attachment(
        file_obj=io.BytesIO(results_json.encode()),
        name="results.json",
        description="Every number in this report",
        created=moment,
        modified=moment,
        relationship="Source",
    )
    source = weasyprint.HTML(string=page, base_url="about:audit", url_fetcher=fetcher)
    options = {"pdf_variant": "pdf/a-3b", "attachments": [attachment]}
    document = source.render(**options)
    document.metadata.generator = _setters(weasyprint, look)
    document.fonts = fonts

    def name_fonts(_: Any, pdf: pydyf.PDF) -> None:
        pdf.info[FONTS_KEY] = pydyf.String(fonts.borrowed)

    return bytes(document.write_pdf(finisher=name_fonts, **options))


def _without(letters: set[str], page: str) -> str:
    """Each letter is spelt by its number, as in [U+1F600]. A figure has room only for a question mark."""

    def figure(found: re.Match[str]) -> str:
        svg = base64.b64decode(found[0])
        for letter in letters:
            svg = svg.replace(letter.encode(), b"?")
        return base64.b64encode(svg).decode()

    head, end, body = page.partition("</head>")
    spelt = body.translate({ord(letter): f"[U+{ord(letter):04X}]" for letter in letters})
    return head + end + INLINE_SVG.sub(figure, spelt)


def to_pdf(page: str, results_json: str, date: datetime.date, look: str) -> bytes:
    try:
        return _typeset(page, results_json, date, look, Fonts())
    except ForbiddenLetters as forbidden:
        return _typeset(_without(forbidden.letters, page), results_json, date, look, Fonts(forbidden.letters))
