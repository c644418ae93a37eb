"""The command line. Heavy libraries are imported inside the commands, once the input has been checked."""

import sys
from enum import StrEnum
from importlib import metadata, resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from auditkit.errors import InputError
from auditkit.render.formats import DEFAULT, FILES, parse_formats
from auditkit.study import Study, build_study, load_study

if TYPE_CHECKING:
    from auditkit.results import Results

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


class Gate(StrEnum):
    warning = "warning"
    critical = "critical"


def _text(help: str, metavar: str, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


Out = Annotated[Path, Option(help="Folder for the report.", metavar="DIR")]
Formats = Annotated[str, Option("--format", help=f"Any of {', '.join(FILES)}, with commas.", metavar="LIST")]
Overrides = Annotated[
    Path | None, _text("Templates, CSS or a logo to use in place of ours.", "DIR", "--templates")
]
Effort = Annotated[str | None, _text("quick, standard (the default) or thorough.", "LEVEL")]
Seed = Annotated[int | None, _text("Seed of every split and fit; 0 by default.", "N")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all.", metavar="N")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor keep fits on disk.")]
Target = Annotated[str | None, _text("The column to predict.", "COL")]
Positive = Annotated[str | None, _text("The label of the positive class.", "LABEL")]
Task = Annotated[str | None, _text("binary, multiclass or regression; guessed by default.", "KIND")]
Read = Annotated[list[str] | None, _text("A key of the study's data block, such as sheet=Q3.", "KEY=VALUE")]
AllowPickle = Annotated[bool, Option("--allow-pickle", help="Load a pickled model, which can run any code.")]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"auditkit {metadata.version('auditkit')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Audit a model on a table, and write a report that reviewers can check."""


def _data_settings(table: Path | None, read: list[str] | None) -> dict[str, Any]:
    settings: dict[str, Any] = {} if table is None else {"path": str(table.absolute())}
    for entry in read or ():
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--read takes KEY=VALUE, such as decimal=, or sheet=Q3; got {entry!r}.")
        settings[key] = [*settings.get(key, []), value] if key == "missing" else value
    return settings


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, [], {})}


def _publish(
    results: "Results", formats: set[str], out: Path, templates: Path | None, extra: dict[str, bytes]
) -> int:
    """Write the report and print the verdict. Returns 3 if a check or a format is missing, else 0."""
    from auditkit.render.output import render, summary, write_files

    rendered = render(results, formats, templates)
    write_files(rendered.files | extra, out)
    typer.echo(summary(results))
    written = [name for name in rendered.files if name == "results.json" or name in FILES.values()]
    typer.echo(f"Wrote {', '.join(written)} to {out}", err=True)
    for problem in rendered.problems:
        typer.echo(problem, err=True)
    return 3 if rendered.problems or results.checks.failed else 0


def _check_places(out: Path, templates: Path | None) -> None:
    """Refuse before the work, not after it."""
    existing = next(place for place in (out.absolute(), *out.absolute().parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, and the report needs a folder. Choose another with --out.")
    if templates is not None and not templates.is_dir():
        raise InputError(f"The templates folder {templates} does not exist. Check the path.")


def _audit(
    study: Study, folder: Path, origin: str, n_jobs: int, cache: bool, allow_pickle: bool = False
) -> tuple["Results", dict[str, bytes]]:
    if study.data.path is not None and not (folder / study.data.path).exists():
        raise InputError(f"The table {folder / study.data.path} does not exist. Check the path.")
    from auditkit.pipeline import Options, run_files
    from auditkit.terminal import watching

    with watching() as (progress, log):
        results = run_files(study, folder, origin, Options(n_jobs, cache, allow_pickle, progress))
    return results, {"audit.log": log.getvalue().encode()}


@app.command()
def run(
    source: Annotated[
        Path, Argument(help="A table, a study.yml or a study's folder.", metavar="TABLE|STUDY")
    ],
    target: Target = None,
    positive: Positive = None,
    task: Task = None,
    data: Annotated[
        Path | None, _text("The table for a study, in place of the one it names.", "FILE")
    ] = None,
    read: Read = None,
    group: Annotated[
        str | None, _text("Rows that share this column stay on one side of a split.", "COL")
    ] = None,
    time: Annotated[str | None, _text("Splits run forward along this column.", "COL")] = None,
    weight: Annotated[str | None, _text("Sample weights.", "COL")] = None,
    drop: Annotated[list[str] | None, _text("Leave this column out; may be repeated.", "COL")] = None,
    test: Annotated[Path | None, _text("Rows to score last, in place of a holdout.", "TABLE")] = None,
    model: Annotated[str | None, _text("module:factory, or a .skops, .json or .ubj file.", "MODEL")] = None,
    allow_pickle: AllowPickle = False,
    scores: Annotated[list[str] | None, _text("Audit the predictions in this column.", "COL")] = None,
    metric: Annotated[str | None, _text("A scikit-learn scorer; roc_auc or r2 by default.", "NAME")] = None,
    goal: Annotated[float | None, _text("The score to reach.", "SCORE")] = None,
    threshold: Annotated[float | None, _text("The threshold now in use.", "T")] = None,
    out: Out = Path("audit"),
    formats: Formats = DEFAULT,
    templates: Overrides = None,
    effort: Effort = None,
    seed: Seed = None,
    n_jobs: Jobs = -1,
    no_cache: NoCache = False,
    fail_on: Annotated[Gate | None, Option(help="Exit with 1 on a finding this severe or worse.")] = None,
) -> None:
    """Run the checks on a table or a study, and write the report."""
    wanted, is_study = parse_formats(formats), source.is_dir() or source.suffix.lower() in (".yml", ".yaml")
    _check_places(out, templates)
    if not is_study and not source.exists():
        raise InputError(f"{source} does not exist. Give a table, a study.yml or a study's folder.")
    if not is_study and (target is None or data is not None):
        raise InputError("A table needs --target COL, the column to predict; --data goes with a study.")
    if is_study and model and (Path(model).is_file() or Path(model.rpartition(":")[0]).is_file()):
        model = str(Path(model).absolute())
    flags = _given({
        "data": _data_settings(data if is_study else source, read), "test": _data_settings(test, None),
        "target": target, "positive": positive, "task": task, "group": group, "time": time, "weight": weight,
        "drop": drop, "model": model, "scores": scores, "metric": metric, "goal": goal,
        "threshold": _given({"current": threshold}), "effort": effort, "seed": seed,
    })  # fmt: skip
    if is_study:
        study, folder = load_study(source)
        study = study.with_settings(flags | ({"drop": [*study.drop, *drop]} if drop else {}))
    else:
        study, folder = build_study(flags, "The options"), Path()
    results, log = _audit(study, folder, "study" if is_study else "flags", n_jobs, not no_cache, allow_pickle)
    status = _publish(results, wanted, out, templates, log)
    tripped = fail_on is not None and any(
        finding.severity in (fail_on, "critical") for finding in results.findings
    )
    raise typer.Exit(1 if tripped else status)


@app.command()
def demo(
    out: Out = Path("audit"),
    formats: Formats = DEFAULT,
    effort: Effort = None,
    seed: Seed = None,
    n_jobs: Jobs = -1,
    no_cache: NoCache = False,
) -> None:
    """Audit a small generated shop. Needs no file and no network."""
    wanted = parse_formats(formats)
    _check_places(out, None)
    study, folder = load_study(Path(str(resources.files("auditkit.studies")), "demo"))
    results, log = _audit(
        study.with_settings(_given({"effort": effort, "seed": seed})), folder, "demo", n_jobs, not no_cache
    )
    raise typer.Exit(_publish(results, wanted, out, None, log))


@app.command()
def init(
    table: Annotated[Path, Argument(help="The table to describe.")],
    target: Annotated[str, _text("The column to predict.", "COL")],
    positive: Positive = None,
    task: Task = None,
    read: Read = None,
    out: Annotated[Path, Option(help="The file to write, or its folder.", metavar="FILE")] = Path(
        "study.yml"
    ),
) -> None:
    """Write a commented study.yml with the roles found in a table."""
    settings = {"data": _data_settings(table, read), "target": target, "positive": positive, "task": task}
    study, file = build_study(settings, "The options"), out if out.suffix else out / "study.yml"
    from auditkit.starter import write_starter

    write_starter(study, file)
    typer.echo(f"Wrote {file}. Edit it, then: auditkit run {file}")


@app.command()
def render(
    results: Annotated[Path, Argument(help="A results.json, or the folder that holds it.")],
    out: Annotated[
        Path | None, _text("Folder for the report; by default that of the results.", "DIR")
    ] = None,
    formats: Formats = DEFAULT,
    templates: Overrides = None,
) -> None:
    """Rebuild a report from its results, without the table and without fitting."""
    from auditkit.results import load_results

    wanted, out = parse_formats(formats), out or (results if results.is_dir() else results.parent)
    _check_places(out, templates)
    raise typer.Exit(_publish(load_results(results), wanted, out, templates, {}))


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="auditkit")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
