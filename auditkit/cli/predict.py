"""`auditkit predict`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from auditkit.cli.shared import (
    AllowPickle,
    Read,
    data_settings,
    flag,
)
from auditkit.cli.streams import print_product
from auditkit.io.folder import Folder
from auditkit.io.formats import SAVED_FILES


def predict(
    audit: Annotated[Path, Argument(help="The folder of an audit that saved its model.", metavar="AUDIT_DIR")],
    table: Annotated[Path, Argument(help="Raw rows, in any format that `run` reads.")],
    read: Read = None,
    out: Annotated[Path | None, flag("A CSV file for the scores; by default they are printed.", "FILE")] = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Score rows with an audit's saved model. This runs the study's derive function, saved beside it."""
    inputs = (table, *(audit / name for name in ("results.json", *SAVED_FILES)))
    if out is not None:
        Folder(out.parent, inputs).check([out.name])
    from auditkit.saved.predict import predict as score

    scores, source = score(audit, data_settings(table, read), allow_pickle)
    for change in source.changes:
        typer.echo(f"{change.column!r}: {change.text}" if change.column else change.text, err=True)
    if out is None:
        print_product(scores.to_csv(index=False, lineterminator="\n"))
    else:
        Folder(out.parent, inputs).write({out.name: scores.to_csv(index=False).encode()})
