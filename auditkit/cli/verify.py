"""`auditkit verify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from auditkit.cli.shared import (
    AllowPickle,
    Jobs,
    Overrides,
    Read,
    data_settings,
    flag,
    given,
    model_setting,
    open_audit,
    run_audit,
)
from auditkit.errors import InputError
from auditkit.study.file import load_study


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
    opened = open_audit(report)
    loaded = load_study(study) if study else None
    pointed = given(
        {"data": data_settings(data, read), "test": data_settings(test, None), "model": model_setting(model)}
    )
    from auditkit.verify.reproduce import verify as check

    outcome = check(
        opened,
        loaded,
        pointed,
        templates,
        lambda again, origin: run_audit(again, origin, n_jobs, False, allow_pickle).results,
    )
    typer.echo("\n".join(outcome.lines))
    raise typer.Exit(outcome.status)
