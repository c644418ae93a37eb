"""Options and steps that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from auditkit.cli.startup import load_libraries
from auditkit.errors import InputError
from auditkit.io.formats import FILES
from auditkit.io.ownership import sealed
from auditkit.results.provenance import Origin
from auditkit.study import Study
from auditkit.study.code import file_of

if TYPE_CHECKING:
    from auditkit.pipeline import Finished
    from auditkit.results.opening import Opened


def flag(help: str, metavar: str, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


Out = Annotated[Path, Option(help="Folder for the report.", metavar="DIR")]
Formats = Annotated[str, Option("--format", help=f"Any of {', '.join(FILES)}, with commas.", metavar="LIST")]
Overrides = Annotated[Path | None, flag("Templates, CSS or a logo to use in place of ours.", "DIR", "--templates")]
Effort = Annotated[str | None, flag("quick, standard (the default) or thorough.", "LEVEL")]
Seed = Annotated[int | None, flag("Seed of every split and fit; 0 by default.", "N")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all.", metavar="N")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor keep fits on disk.")]
Target = Annotated[str | None, flag("The column to predict.", "COL")]
Positive = Annotated[str | None, flag("The label of the positive class.", "LABEL")]
Task = Annotated[str | None, flag("binary, multiclass or regression; guessed by default.", "KIND")]
Read = Annotated[list[str] | None, flag("A key of the study's data block, such as sheet=Q3.", "KEY=VALUE")]
AllowPickle = Annotated[bool, Option("--allow-pickle", help="Load a pickled model, which can run any code.")]


def data_settings(table: Path | None, read: list[str] | None) -> dict[str, Any]:
    settings: dict[str, Any] = {} if table is None else {"path": str(table.absolute())}
    for entry in read or ():
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--read takes KEY=VALUE, such as decimal=, or sheet=Q3; got {entry!r}.")
        settings[key] = [*settings.get(key, []), value] if key == "missing" else value
    return settings


def given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, [], {})}


def model_setting(model: str | None) -> str | None:
    """A file named by a flag is found from here, and not from the study's folder."""
    if model and Path(model).is_dir():
        return str(Path(model).resolve())
    if model is None or not (file := file_of(model, Path())):
        return model
    return str(file.absolute()) + ("" if Path(model).is_file() else f":{model.rpartition(':')[2]}")


def open_audit(path: Path) -> "Opened":
    from auditkit.checks.catalogue import EVIDENCE
    from auditkit.results import opening

    return opening.open_audit(path, EVIDENCE)


def run_audit(
    study: Study,
    origin: Origin,
    n_jobs: int,
    cache: bool,
    allow_pickle: bool = False,
    scheduler: str | None = None,
    rows: Path | None = None,
) -> "Finished":
    """Run with a progress bar. The log joins the files to write."""
    if study.data.path is not None and not (origin.folder / study.data.path).exists():
        raise InputError(f"The table {origin.folder / study.data.path} does not exist. Check the path.")
    load_libraries(n_jobs)
    from auditkit.cli.terminal import watching
    from auditkit.pipeline import Options, run_files

    try:
        with watching() as (progress, log):
            finished = run_files(study, origin, Options(n_jobs, cache, allow_pickle, progress, scheduler, rows))
    except KeyboardInterrupt:
        resumes = "; the next run goes on from here" if cache else ""
        typer.echo(f"Stopped. Nothing was written{resumes}.", err=True)
        os._exit(130)  # An ordinary exit would wait for the fits under way, and a slow model's take minutes.
    finished.files["audit.log"] = sealed(log.getvalue().encode(errors="backslashreplace"))
    return finished
