"""`auditkit diff`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from auditkit.cli.shared import open_audit
from auditkit.cli.streams import print_product


def diff(
    old: Annotated[Path, Argument(help="A results.json, a report.pdf or an audit's folder.")],
    new: Annotated[Path, Argument(help="The later one.")],
) -> None:
    """Say what changed in the data, the study, the scores and the findings."""
    from auditkit.verify.diff import diff as between

    print_product(between(open_audit(old).results, open_audit(new).results) + "\n")
