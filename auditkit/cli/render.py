"""`auditkit render`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from auditkit.cli.shared import (
    Formats,
    Overrides,
    check_places,
    flag,
    open_audit,
    publish,
)
from auditkit.io.formats import DEFAULT, parse_formats


def render(
    results: Annotated[Path, Argument(help="A results.json, a report.pdf or an audit's folder.")],
    out: Annotated[Path | None, flag("Folder for the report; by default that of the results.", "DIR")] = None,
    formats: Formats = DEFAULT,
    templates: Overrides = None,
) -> None:
    """Rebuild a report from its results, without the table and without fitting."""
    wanted = parse_formats(formats)
    out = out or (results if results.is_dir() else results.parent)
    check_places(out, templates)
    raise typer.Exit(publish(open_audit(results).results, wanted, out, templates))
