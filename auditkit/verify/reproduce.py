"""Rerun an audit without the cache, and say whether the report is what the table gives."""

import json
from collections.abc import Callable
from typing import Any

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.environment import versions
from auditkit.errors import InputError
from auditkit.results import SCHEMA, Results
from auditkit.results.opening import Opened, blaming
from auditkit.results.provenance import Origin, code_references
from auditkit.study import Study
from auditkit.verify.claims import Claims, weigh_claims
from auditkit.verify.diff import changes, data_changes, listing, score_changes
from auditkit.verify.outcome import Verified, differs, some, unconfirmed
from auditkit.verify.pages import check_folder, check_pdf, unchecked_files
from auditkit.verify.request import MODELS, Request, lacking, overruled, study_to_rerun

Rerun = Callable[[Study, Origin], Results]
OTHER_VERSIONS = "library versions differ."


def _other_versions(opened: Opened) -> list[str]:
    theirs = {"schema": json.loads(opened.stored)["schema"], **opened.results.provenance.versions}
    return changes(theirs, {"schema": SCHEMA, **versions()})


def _numbers(opened: Opened, rerun: Results) -> list[str]:
    """Everything but what `weigh_claims` looks at."""

    def without_claims(text: str) -> dict[str, Any]:
        stored: dict[str, Any] = json.loads(text)
        return stored | {"provenance": sorted(stored["provenance"])}

    return changes(without_claims(opened.stored), without_claims(rerun.to_json()))


def _how_to_agree(stored: Results, claims: Claims) -> list[str]:
    differing = {line.partition(":")[0].partition(".")[0] for line in claims.study}
    flags = " ".join(f"--agree {key}" for key in overruled(stored) if key in differing)
    return [f"The author overruled the study when running it. If you agree with that, add {flags}."] if flags else []


def _compare(opened: Opened, rerun: Results, claims: Claims) -> Verified | None:
    stored = opened.results
    numbers = _numbers(opened, rerun)
    causes = {"data": data_changes(stored, rerun), "study": claims.study, "code": claims.code}
    named = [name for name, lines in causes.items() if lines]
    details = [line for name in named for line in some(name.capitalize(), causes[name])]
    details += _how_to_agree(stored, claims)
    moved = listing("How far the scores moved (unpaired)", score_changes(stored, rerun))
    libraries = _other_versions(opened) or [line for line in numbers if ".libraries." in line.partition(":")[0]]
    if libraries:
        still = f"No main score moved; {len(numbers):,} other values did." if numbers else "No number moved."
        return unconfirmed(OTHER_VERSIONS, *listing("Versions", libraries), *details, *(moved or [still]))
    if not named and not numbers:
        return None
    details += [*moved, *some("Numbers", numbers)]
    # A processor can move the last digit of a fit, and of a generated table.
    generated = "generator" in rerun.provenance.study.get("data", {})
    machine = changes(stored.provenance.machine, rerun.provenance.machine)
    if machine and (not named or (generated and named == ["data"])):
        return unconfirmed("this machine differs from the author's.", *listing("Machine", machine), *details)
    if named:
        return differs(f"{', '.join(named)}.", *details)
    if rerun.any_failed and not stored.any_failed:
        return unconfirmed("a check failed here that did not for the author.", *details)
    return differs("numbers, although the data, study and code are the same.", *details)


def _without_rerun(opened: Opened, request: Request, missing: dict[str, str]) -> Verified:
    """The numbers cannot be made again, but the table can often still be told from another."""
    stored = opened.results
    reason = f"not at hand: {'; '.join(missing.values())}."
    if missing.keys() - set(MODELS) or stored.provenance.origin == "python" or _other_versions(opened):
        return unconfirmed(reason, "Nothing was rerun.")
    try:
        study = study_to_rerun(stored, request)
        if code_references(study):
            return unconfirmed(reason, "Nothing was rerun.")
        data = build_dataset(study, load_inputs(study, request.folder))[2]
    except InputError as error:
        return unconfirmed(reason, str(error))
    if lines := data_changes(stored, stored.model_copy(update={"data": data})):
        return differs("data.", *some("Data", lines))
    return unconfirmed(reason, "The table is the one that was audited. No score was rerun.")


def _check_results(opened: Opened, request: Request, rerun: Rerun) -> tuple[Verified | None, list[str]]:
    """What is wrong, if anything, and what was taken on the author's word."""
    stored = opened.results
    try:
        if missing := lacking(stored, request):
            return _without_rerun(opened, request, missing), []
        again = rerun(study_to_rerun(stored, request), Origin("study", request.folder))
    except InputError as error:
        if not (others := _other_versions(opened)):
            raise
        # Another version may have taken a study or a table that this one refuses.
        return unconfirmed(OTHER_VERSIONS, *listing("Versions", others), f"Nothing was rerun: {error}"), []
    with blaming(opened):
        claims = weigh_claims(stored, again, request)
        return _compare(opened, again, claims), claims.unproven


def _check_documents(opened: Opened, request: Request, whole_folder: bool) -> list[Verified]:
    if _other_versions(opened):
        return []  # They would come out otherwise, and the answer is "could not confirm" already.
    if whole_folder:
        return check_folder(opened, request.templates)
    found = check_pdf(opened, opened.pdf, request.templates) if opened.pdf else None
    return [found] if found else []


def verify(opened: Opened, request: Request, rerun: Rerun, whole_folder: bool) -> Verified:
    with blaming(opened):
        failures = _check_documents(opened, request, whole_folder)
    outcome, unproven = _check_results(opened, request, rerun)
    if outcome is not None:
        failures.insert(0, outcome)
    if failures:
        failures.sort(key=lambda found: found.status)
        return Verified(failures[0].status, [line for found in failures for line in found.lines])
    documents = "every byte of the PDF" if opened.pdf else "every report in the folder"
    lines = [f"Reproduced exactly: every number{f', and {documents}' if opened.pdf or whole_folder else ''}."]
    if only := opened.results.provenance.study.get("only"):
        lines.append(f"The audit ran only these checks: {', '.join(only)}.")
    lines += listing("Unproven, and taken on the author's word", unproven)
    lines += listing("Not checked, though beside it", unchecked_files(opened, whole_folder))
    return Verified(0, lines)
