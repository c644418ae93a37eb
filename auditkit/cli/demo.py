"""`auditkit demo`."""

from importlib import resources
from pathlib import Path

import typer

from auditkit.cli.destination import Destination
from auditkit.cli.shared import Effort, Formats, Jobs, NoCache, Out, Seed, given, run_audit
from auditkit.io.folder import Folder
from auditkit.io.formats import DEFAULT, parse_formats
from auditkit.results.provenance import Origin
from auditkit.study.file import load_study


def demo(
    out: Out = Path("audit"),
    formats: Formats = DEFAULT,
    effort: Effort = None,
    seed: Seed = None,
    n_jobs: Jobs = -1,
    no_cache: NoCache = False,
) -> None:
    """Audit a small generated shop. Needs no file and no network."""
    destination = Destination(Folder(out), parse_formats(formats))
    study, folder = load_study(Path(str(resources.files("auditkit.studies")), "demo"))
    destination.check(study)
    flags = given({"effort": effort, "seed": seed})
    finished = run_audit(study.with_settings(flags), Origin("demo", folder, tuple(flags)), n_jobs, not no_cache)
    raise typer.Exit(destination.publish(finished))
