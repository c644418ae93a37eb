"""The report as a PDF/A-3b file, with its results attached."""

import contextlib
import datetime
import io
import platform
import shutil
from importlib import metadata
from typing import Any

from auditkit.errors import FormatError

SETTERS = ("auditkit", "weasyprint", "pydyf", "matplotlib", "fonttools", "pillow")
LINUX_INSTALLS = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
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
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        raise FormatError(
            f"The PDF was not written: it needs the Pango library. Install it with `{pango_install_command()}`, "
            "then run `auditkit render` on results.json."
        ) from None
    return weasyprint


def to_pdf(page: str, results_json: str, date: datetime.date, look: str) -> bytes:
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
    # All that shapes the pages besides the results, so that `verify` knows whether to expect the same bytes.
    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in SETTERS)
    document.metadata.generator = f"{libraries}, Pango {weasyprint.text.ffi.pango.pango_version()}, templates {look}"
    return bytes(document.write_pdf(**options))
