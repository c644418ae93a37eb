"""The command line. Heavy libraries are imported inside the commands, once the input has been checked."""

import functools
import traceback
from collections.abc import Callable
from importlib import metadata
from typing import Annotated, Any

import typer
from typer import Option

from auditkit.cli import demo, diff, init, predict, render, run, site, verify
from auditkit.cli.streams import forgiving_streams
from auditkit.errors import FormatError, InputError, refusing_exit


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    """Python exits with 1 on any error. Here 1 is kept for a gate that tripped and a report that differs."""

    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        try:
            with refusing_exit():
                command(**options)
        except (typer.Exit, KeyboardInterrupt):
            raise
        except (InputError, FormatError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2 if isinstance(error, InputError) else 3) from None
        except BaseException as error:
            traceback.print_exc()
            typer.echo(f"Error: the command stopped on an unexpected {type(error).__name__}; see above.", err=True)
            raise typer.Exit(2) from None

    return guarded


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
    app.command()(_with_exit_status(command))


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
    with forgiving_streams():
        app(arguments, prog_name="auditkit")
