"""`auditkit run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from auditkit.cli.destination import Destination
from auditkit.cli.shared import (
    AllowPickle,
    Effort,
    Formats,
    Jobs,
    NoCache,
    Out,
    Overrides,
    Positive,
    Read,
    Seed,
    Target,
    Task,
    data_settings,
    flag,
    given,
    model_setting,
    run_audit,
)
from auditkit.errors import InputError
from auditkit.io.folder import Folder
from auditkit.io.formats import DEFAULT, parse_formats
from auditkit.results.provenance import Origin, input_files
from auditkit.study import build_study
from auditkit.study.file import load_study


class Gate(StrEnum):
    warning = "warning"
    critical = "critical"


def _reasons(confirmed: list[str]) -> dict[str, str]:
    reasons = {}
    for entry in confirmed:
        column, _, reason = entry.partition("=")
        if not column or not reason.strip():
            raise InputError(f"--confirmed takes COL=REASON, such as 'price=Set before the sale'; got {entry!r}.")
        reasons[column] = reason.strip()
    return reasons


def run(
    source: Annotated[Path, Argument(help="A table, a study.yml or a study's folder.", metavar="TABLE|STUDY")],
    target: Target = None,
    positive: Positive = None,
    task: Task = None,
    data: Annotated[Path | None, flag("The table for a study, in place of the one it names.", "FILE")] = None,
    read: Read = None,
    group: Annotated[str | None, flag("Rows that share this column stay on one side of a split.", "COL")] = None,
    time: Annotated[str | None, flag("Splits run forward along this column.", "COL")] = None,
    weight: Annotated[str | None, flag("Sample weights.", "COL")] = None,
    drop: Annotated[list[str] | None, flag("Leave this column out; may be repeated.", "COL")] = None,
    unavailable: Annotated[list[str] | None, flag("Not known in time, so left out; may be repeated.", "COL")] = None,
    confirmed: Annotated[list[str] | None, flag("A suspect that is known in time, and why.", "COL=REASON")] = None,
    test: Annotated[Path | None, flag("Rows to score last, in place of a holdout.", "TABLE")] = None,
    model: Annotated[str | None, flag("module:factory, a model's file, or an MLflow folder.", "MODEL")] = None,
    allow_pickle: AllowPickle = False,
    scores: Annotated[list[str] | None, flag("Audit the predictions in this column.", "COL")] = None,
    champion: Annotated[str | None, flag("The model in use, to compare with; given as --model is.", "MODEL")] = None,
    champion_scores: Annotated[list[str] | None, flag("The predictions of the model in use.", "COL")] = None,
    champion_threshold: Annotated[float | None, flag("The threshold of the model in use.", "T")] = None,
    subgroups: Annotated[list[str] | None, flag("Judge each group of this column; may be repeated.", "COL")] = None,
    protected: Annotated[list[str] | None, flag("Also compare how its groups are treated.", "COL")] = None,
    higher_is_safer: Annotated[bool, Option("--higher-is-safer", help="A high score means a low risk.")] = False,
    metric: Annotated[str | None, flag("A scikit-learn scorer; roc_auc or r2 by default.", "NAME")] = None,
    goal: Annotated[float | None, flag("The score to reach.", "SCORE")] = None,
    threshold: Annotated[float | None, flag("The threshold now in use.", "T")] = None,
    only: Annotated[list[str] | None, flag("Run these checks alone; the verdict is then never clear.", "LIST")] = None,
    out: Out = Path("audit"),
    rows: Annotated[Path | None, flag("A CSV of each row's prediction, error and segment.", "FILE")] = None,
    formats: Formats = DEFAULT,
    templates: Overrides = None,
    effort: Effort = None,
    seed: Seed = None,
    n_jobs: Jobs = -1,
    no_cache: NoCache = False,
    scheduler: Annotated[str | None, flag("Send the fits to this Dask scheduler.", "ADDRESS")] = None,
    fail_on: Annotated[Gate | None, Option(help="Exit with 1 on a finding this severe or worse.")] = None,
) -> None:
    """Run the checks on a table or a study, and write the report."""
    wanted = parse_formats(formats)
    is_study = source.is_dir() or source.suffix.lower() in (".yml", ".yaml")
    if not is_study and not source.exists():
        raise InputError(f"{source} does not exist. Give a table, a study.yml or a study's folder.")
    if not is_study and (target is None or data is not None):
        raise InputError("A table needs --target COL, the column to predict; --data goes with a study.")
    flags = given(
        {
            "data": data_settings(data if is_study else source, read),
            "test": data_settings(test, None),
            "target": target,
            "positive": positive,
            "task": task,
            "group": group,
            "time": time,
            "weight": weight,
            "drop": drop,
            "unavailable": unavailable,
            "confirmed": _reasons(confirmed or []),
            "model": model_setting(model),
            "scores": scores,
            "higher_is_safer": higher_is_safer or None,
            "champion": model_setting(champion),
            "champion_scores": champion_scores,
            "champion_threshold": champion_threshold,
            "subgroups": subgroups,
            "protected": protected,
            "metric": metric,
            "goal": goal,
            "threshold": given({"current": threshold}),
            "only": only,
            "effort": effort,
            "seed": seed,
        }
    )
    if is_study:
        study, folder = load_study(source)
        study = study.with_settings(flags | ({"drop": [*study.drop, *drop]} if drop else {}))
        origin = Origin("study", folder, tuple(flags))
    else:
        study = build_study({"target": target}).with_settings(flags, "The options")
        origin = Origin("flags")
    destination = Destination(Folder(out, input_files(study, origin.folder)), wanted, templates)
    destination.check(study)
    finished = run_audit(study, origin, n_jobs, not no_cache, allow_pickle, scheduler, rows)
    results = finished.results
    status = destination.publish(finished)
    tripped = fail_on is not None and any(finding.severity in (fail_on, "critical") for finding in results.findings)
    raise typer.Exit(1 if tripped else status)
