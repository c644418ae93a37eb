"""`auditkit demo`."""

from importlib import resources
from pathlib import Path

import typer

from auditkit.cli.shared import (
    Effort,
    Formats,
    Jobs,
    NoCache,
    Out,
    Seed,
    check_places,
    given,
    publish,
    run_audit,
)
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
    wanted = parse_formats(formats)
    check_places(out, None)
    study, folder = load_study(Path(str(resources.files("auditkit.studies")), "demo"))
    flags = given({"effort": effort, "seed": seed})
    finished = run_audit(study.with_settings(flags), Origin("demo", folder, tuple(flags)), n_jobs, not no_cache)
    raise typer.Exit(publish(finished.results, wanted, out, None, finished))
