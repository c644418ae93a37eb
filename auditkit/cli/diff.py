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
    from auditkit.results.opening import blaming
    from auditkit.verify.diff import diff as between

    before = open_audit(old)
    after = open_audit(new)
    with blaming(before, after):
        text = between(before.results, after.results)
    print_product(text + "\n")
