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
    report: Annotated[Path, Argument(help="A report.pdf, a results.json or an audit's folder.")],
    study: Annotated[Path | None, flag("The study to rerun. Its code will be run.", "STUDY_DIR")] = None,
    data: Annotated[Path | None, flag("The table to rerun it on.", "TABLE")] = None,
    read: Read = None,
    test: Annotated[Path | None, flag("The test table, if the audit had one.", "TABLE")] = None,
    model: Annotated[str | None, flag("The model, if the audit had one. Its code will be run.", "MODEL")] = None,
    champion: Annotated[str | None, flag("The model that it was compared with, if any.", "MODEL")] = None,
    agree: Annotated[list[str] | None, flag("Let the report overrule this key of the study.", "KEY")] = None,
    allow_pickle: AllowPickle = False,
    templates: Overrides = None,
    n_jobs: Jobs = -1,
) -> None:
    """Rerun an audit without the cache. Exit 0: reproduced exactly. 1: differs. 3: could not confirm."""
    if study is None and data is None:
        raise InputError("Give what to rerun the audit on: --data TABLE or --study STUDY_DIR.")
    if data is not None and not data.exists():
        raise InputError(f"The table {data} does not exist. Check the path.")
    opened = open_audit(report)
    loaded, folder = load_study(study) if study else (None, Path())
    pointed = given(
        {
            "data": data_settings(data, read),
            "test": data_settings(test, None),
            "model": model_setting(model),
            "champion": model_setting(champion),
        }
    )
    from auditkit.verify import reproduce
    from auditkit.verify.request import Request

    outcome = reproduce.verify(
        opened,
        Request(loaded, folder, pointed, tuple(agree or ()), templates),
        lambda again, origin: run_audit(again, origin, n_jobs, False, allow_pickle).results,
        whole_folder=report.is_dir(),
    )
    typer.echo("\n".join(outcome.lines))
    raise typer.Exit(outcome.status)
