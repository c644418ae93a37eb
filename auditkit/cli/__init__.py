"""The command line. Heavy libraries are imported inside the commands, once the input has been checked."""

import io
import sys
from importlib import metadata
from typing import Annotated

import typer
from typer import Option

from auditkit.cli import demo, diff, init, predict, render, run, site, verify
from auditkit.errors import FormatError, InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    run.run,
    demo.demo,
    init.init,
    render.render,
    site.site,
    verify.verify,
    diff.diff,
    predict.predict,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"auditkit {metadata.version('auditkit')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Audit a model on a table, and write a report that reviewers can check."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The verdict has real minus signs and the user's own names, which not every terminal can show.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="auditkit")
    except (InputError, FormatError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 3)
