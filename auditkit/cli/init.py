"""`auditkit init`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auditkit.cli.shared import Positive, Read, Task, data_settings, flag
from auditkit.study import build_study


def init(
    table: Annotated[Path, Argument(help="The table to describe.")],
    target: Annotated[str, flag("The column to predict.", "COL")],
    positive: Positive = None,
    task: Task = None,
    read: Read = None,
    out: Annotated[Path, Option(help="The file to write, or its folder.", metavar="FILE")] = Path("study.yml"),
) -> None:
    """Write a commented study.yml with the roles found in a table."""
    settings = {"data": data_settings(table, read), "target": target, "positive": positive, "task": task}
    study = build_study(settings, "The options")
    file = out if out.suffix else out / "study.yml"
    from auditkit.cli.starter import write_starter

    write_starter(study, file)
    typer.echo(f"Wrote {file}. Edit it, then: auditkit run {file}")
