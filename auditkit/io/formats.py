"""The formats of a report and their file names."""

from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from auditkit.errors import InputError, suggest

PACKAGED = Path(str(resources.files("auditkit.report_templates")))
FILES = {"html": "report.html", "pdf": "report.pdf", "md": "summary.md", "qmd": "report.qmd"}
LOGOS = ("logo.svg", "logo.png", "logo.jpg")
SAVED_FILES = ("model.skops", "model_features.py")
DEFAULT = "html,pdf"


def parse_formats(formats: str | Iterable[str]) -> set[str]:
    wanted = {name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)}
    for unknown in sorted(wanted - FILES.keys()):
        raise InputError(f"{unknown!r} is not a format. {suggest(unknown, FILES)}")
    return wanted
