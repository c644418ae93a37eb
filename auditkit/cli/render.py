"""`auditkit render`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from auditkit.cli.destination import Destination
from auditkit.cli.shared import Formats, Overrides, flag, open_audit
from auditkit.errors import InputError
from auditkit.io.folder import Folder
from auditkit.io.formats import DEFAULT, parse_formats


def render(
    results: Annotated[Path, Argument(help="A results.json, a report.pdf or an audit's folder.")],
    out: Annotated[Path | None, flag("Folder for the report; by default that of the results.", "DIR")] = None,
    formats: Formats = DEFAULT,
    templates: Overrides = None,
) -> None:
    """Rebuild a report from its results, without the table and without fitting."""
    wanted = parse_formats(formats)
    opened = open_audit(results)
    beside = opened.file.with_name("results.json")
    if out is None and beside.is_file() and beside != opened.file and beside.read_bytes() != opened.stored.encode():
        raise InputError(f"{beside} holds other results than {opened.file.name}. Choose a folder with --out.")
    folder = Folder(out or opened.file.parent, inputs=(opened.file,))
    folder.check()
    raise typer.Exit(Destination(folder, wanted, templates).rebuild(opened))
