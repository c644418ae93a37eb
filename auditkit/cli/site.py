"""`auditkit site`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auditkit.cli.shared import Overrides, flag
from auditkit.io.folder import Folder


def site(
    audits: Annotated[list[Path], Argument(help="Audits' folders, results or PDFs.", metavar="AUDIT_DIR...")],
    out: Annotated[Path, flag("Folder for the site.", "DIR")],
    templates: Overrides = None,
    sources: Annotated[bool, Option("--sources", help="Write the pages for a Quarto project of your own.")] = False,
) -> None:
    """Build a Quarto website from audits."""
    from auditkit.render import site as website

    folder = Folder(out, tuple(path / "results.json" if path.is_dir() else path for path in audits))
    if sources:
        folder.check(["index.qmd"])
    else:
        website.check_place(folder)
        website.find_quarto()
    files, problems = website.sources(audits, templates)
    if sources:
        folder.write(files)
    else:
        website.build(files, folder, templates)
    typer.echo(f"Wrote the {'pages' if sources else 'site'} to {out}", err=True)
    for problem in problems:
        raise problem
