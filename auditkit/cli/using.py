"""The commands that work from an audit made earlier."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auditkit.cli.shared import (
    AllowPickle,
    Formats,
    Jobs,
    Overrides,
    Read,
    check_places,
    data_settings,
    flag,
    given,
    model_setting,
    publish,
    run_audit,
)
from auditkit.errors import InputError
from auditkit.proof.opening import open_audit
from auditkit.render.formats import DEFAULT, parse_formats
from auditkit.study.file import load_study


def render(
    results: Annotated[Path, Argument(help="A results.json, a report.pdf or an audit's folder.")],
    out: Annotated[Path | None, flag("Folder for the report; by default that of the results.", "DIR")] = None,
    formats: Formats = DEFAULT,
    templates: Overrides = None,
) -> None:
    """Rebuild a report from its results, without the table and without fitting."""
    wanted, out = parse_formats(formats), out or (results if results.is_dir() else results.parent)
    check_places(out, templates)
    raise typer.Exit(publish(open_audit(results).results, wanted, out, templates))


def site(
    audits: Annotated[list[Path], Argument(help="Audits' folders, results or PDFs.", metavar="AUDIT_DIR...")],
    out: Annotated[Path, flag("Folder for the site.", "DIR")],
    templates: Overrides = None,
    sources: Annotated[bool, Option("--sources", help="Write the pages for a Quarto project of your own.")] = False,
) -> None:
    """Build a Quarto website from audits."""
    from auditkit.render import site as website
    from auditkit.render.output import write_files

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


def verify(
    report: Annotated[Path, Argument(help="A report.pdf or a results.json.")],
    study: Annotated[Path | None, flag("The study to rerun. Its code will be run.", "STUDY_DIR")] = None,
    data: Annotated[Path | None, flag("The table to rerun it on.", "TABLE")] = None,
    read: Read = None,
    test: Annotated[Path | None, flag("The test table, if the audit had one.", "TABLE")] = None,
    model: Annotated[str | None, flag("The model, if the audit had one. Its code will be run.", "MODEL")] = None,
    allow_pickle: AllowPickle = False,
    templates: Overrides = None,
    n_jobs: Jobs = -1,
) -> None:
    """Rerun an audit without the cache. Exit 0: reproduced exactly. 1: differs. 3: could not confirm."""
    if study is None and data is None:
        raise InputError("Give what to rerun the audit on: --data TABLE or --study STUDY_DIR.")
    opened, loaded = open_audit(report), load_study(study) if study else None
    pointed = given(
        {"data": data_settings(data, read), "test": data_settings(test, None), "model": model_setting(model)}
    )
    from auditkit.proof.verify import verify as check

    outcome = check(
        opened,
        loaded,
        pointed,
        templates,
        lambda again, origin: run_audit(again, origin, n_jobs, False, allow_pickle).results,
    )
    typer.echo("\n".join(outcome.lines))
    raise typer.Exit(outcome.status)


def diff(
    old: Annotated[Path, Argument(help="A results.json, a report.pdf or an audit's folder.")],
    new: Annotated[Path, Argument(help="The later one.")],
) -> None:
    """Say what changed in the data, the study, the scores and the findings."""
    from auditkit.proof.diff import diff as between

    typer.echo(between(open_audit(old).results, open_audit(new).results))


def predict(
    audit: Annotated[Path, Argument(help="The folder of an audit that saved its model.", metavar="AUDIT_DIR")],
    table: Annotated[Path, Argument(help="Raw rows, in any format that `run` reads.")],
    read: Read = None,
    out: Annotated[Path | None, flag("A CSV file for the scores; by default they are printed.", "FILE")] = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Score rows with an audit's saved model. This runs the study's derive function, saved beside it."""
    if out is not None and out.resolve() == table.resolve():
        raise InputError("--out names the table itself. Choose another file.")
    from auditkit.render.output import write_files
    from auditkit.saving import predict as score

    scores, source = score(audit, data_settings(table, read), allow_pickle)
    for change in source.changes:
        typer.echo(f"{change.column!r}: {change.text}" if change.column else change.text, err=True)
    if out is None:
        typer.echo(scores.to_csv(index=False), nl=False)
    else:
        write_files({out.name: scores.to_csv(index=False).encode()}, out.parent)
