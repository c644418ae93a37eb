"""`auditkit site`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auditkit.cli.shared import (
    Overrides,
    check_places,
    flag,
)


def site(
    audits: Annotated[list[Path], Argument(help="Audits' folders, results or PDFs.", metavar="AUDIT_DIR...")],
    out: Annotated[Path, flag("Folder for the site.", "DIR")],
    templates: Overrides = None,
    sources: Annotated[bool, Option("--sources", help="Write the pages for a Quarto project of your own.")] = False,
) -> None:
    """Build a Quarto website from audits."""
    from auditkit.io.folder import write_files
    from auditkit.render import site as website

    check_places(out, templates)
    if not sources:
        website.find_quarto()
    files, problems = website.sources(audits, templates)
    if sources:
        write_files(files, out)
    else:
        website.build(files, out, templates)
    typer.echo(f"Wrote the {'pages' if sources else 'site'} to {out}", err=True)
    for problem in problems:
        raise problem
