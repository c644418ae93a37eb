"""Which study to rerun. Files and code come from the person verifying, and never from the report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditkit.errors import InputError, suggest
from auditkit.results import Results
from auditkit.study import Study, build_study
from auditkit.study.paths import WITHHELD

MODELS = ("model", "champion")
NAMES_FILES = ("data", "test", *MODELS, "derive", "checks", "rounds")
LEFT_OPEN = ("effort", "seed")
"""An author may choose these when running a study that does not set them."""
SHORT_FOR = {"unavailable": "leakage", "confirmed": "leakage"}


@dataclass(frozen=True)
class Request:
    study: Study | None = None
    folder: Path = Path()
    """Where the study's paths start from."""
    pointed: dict[str, Any] = field(default_factory=dict)
    """The tables and models that were given by flags."""
    agreed: tuple[str, ...] = ()
    """Keys in which the report may depart from the study."""
    templates: Path | None = None


def overruled(stored: Results) -> list[str]:
    """The keys that the report says were set when it was run, and that a verifier could agree to."""
    keys = {SHORT_FOR.get(flag, flag) for flag in stored.provenance.flags}
    return sorted(keys & Study.model_fields.keys() - set(NAMES_FILES))


def taken_from_report(stored: Results, study: Study, agreed: tuple[str, ...]) -> list[str]:
    allowed = [key for key in Study.model_fields if key not in NAMES_FILES]
    keys = {SHORT_FOR.get(key, key) for key in agreed}
    if unknown := sorted(keys - set(allowed)):
        raise InputError(f"--agree takes a key that names no file, got {unknown[0]!r}. {suggest(unknown[0], allowed)}")
    left_open = set(LEFT_OPEN) - study.model_fields_set
    return sorted(keys | (left_open & set(overruled(stored))))


def _given_study(stored: Results, study: Study, agreed: tuple[str, ...]) -> dict[str, Any]:
    settings = study.model_dump(exclude_defaults=True)
    for key in taken_from_report(stored, study, agreed):
        settings[key] = stored.provenance.study.get(key)
    split = build_study(settings, "The report's study").split.model_dump(exclude_defaults=True)
    return settings | {"split": split | {"splitter": study.split.splitter}}


def _study_of(stored: Results) -> Study:
    return build_study(stored.provenance.study, "The report's study")


def _stored_study(stored: Results, pointed: dict[str, Any]) -> dict[str, Any]:
    """Less every file that it names."""
    settings = _study_of(stored).model_dump(exclude_defaults=True)
    for block in settings.keys() & {"data", "test"}:
        # A stored query is only a hash, and a stored generator is never run.
        settings[block] = {k: v for k, v in settings[block].items() if k not in ("query", "generator", "path")}
    return settings | {key: None for key in (*MODELS, "test") if key not in pointed}


def study_to_rerun(stored: Results, request: Request) -> Study:
    """Call it only once `lacking` has found nothing but models."""
    if request.study is None:
        settings = _stored_study(stored, request.pointed)
    else:
        settings = _given_study(stored, request.study, request.agreed)
    return build_study(settings, "The report's study").with_settings(request.pointed)


def _used(stored: Results, study: Study) -> dict[str, bool]:
    """Which of the things that a flag can point to the audit had."""
    in_python = stored.provenance.origin == "python" or "model" in stored.provenance.flags
    champion = stored.review.get("champion")
    return {
        "model": bool(study.model) or (in_python and stored.model.origin not in ("built_in", "candidate", "scores")),
        "champion": bool(study.champion) or (getattr(champion, "status", "") == "done" and not study.champion_scores),
        "test": bool(study.test) or stored.data.split.holdout == "table",
    }


def _needs_its_folder(study: Study) -> bool:
    """Whether it names code or files that no flag can point to."""
    has_code = study.derive or study.split.splitter or study.checks
    has_paths = WITHHELD in study.model_dump_json(include={"tuning", "candidates"})
    return bool(has_code) or has_paths or any(stage.table for stage in study.rounds)


def _passed_in_python(stored: Results, study: Study) -> list[str]:
    passed = {
        "the derive function": not study.derive and any(c.derived_from is not None for c in stored.data.columns),
        "the splitter": not study.split.splitter and stored.data.split.kind == "custom",
        "the scorer": "scoring" in stored.provenance.flags,
        "a team's check": len(stored.added_checks) > len(study.checks),
    }
    return [f"{name}, which was passed in Python" for name, used in passed.items() if used]


def lacking(stored: Results, request: Request) -> dict[str, str]:
    """What the audit used and the verifier has not given, each with the words for it."""
    study = _study_of(stored)
    missing = {}
    for key, used in _used(stored, study).items():
        in_study = request.study is not None and getattr(request.study, key) and key not in stored.provenance.flags
        if used and key not in request.pointed and not in_study:
            missing[key] = f"the {'test table' if key == 'test' else key} (give --{key})"
    if request.study is None and _needs_its_folder(study):
        missing["study"] = "the study's own code, checks or files (give --study)"
    if passed := _passed_in_python(stored, study):
        missing["python"] = "; ".join(passed)
    return missing
