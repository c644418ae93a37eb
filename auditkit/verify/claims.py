"""What a report says of its own making: each claim is held against the rerun, or listed as the author's word."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditkit.display.text import printable
from auditkit.results import Results
from auditkit.verify.diff import changes
from auditkit.verify.request import MODELS, Request, taken_from_report


@dataclass
class Claims:
    study: list[str] = field(default_factory=list)
    """Settings that differ."""
    code: list[str] = field(default_factory=list)
    """Files that differ."""
    unproven: list[str] = field(default_factory=list)


def _word(path: str, value: Any, remark: str = "") -> str:
    return printable(f"provenance.{path}: {json.dumps(value, ensure_ascii=False)}{remark}")


def _same_object(stored: str, pointed: str) -> bool:
    """A file may have been renamed, since its hash speaks for it. What is taken from it may not."""
    return Path(pointed).is_absolute() and stored.partition(":")[2] == Path(pointed).name.partition(":")[2]


def _settings(stored: Results, rerun: Results, request: Request, claims: Claims) -> None:
    theirs = dict(stored.provenance.study)
    ours = rerun.provenance.study
    for key, pointed in request.pointed.items():
        if key in MODELS and key in theirs and not _same_object(theirs[key], pointed):
            continue
        if theirs.get(key) != ours[key]:
            remark = "; the one that you gave has the same contents, under another name or in another form"
            claims.unproven.append(_word(f"study.{key}", theirs.get(key), remark))
        theirs[key] = ours[key]
    claims.study += changes(theirs, ours)
    if request.study is None:
        keys = ", ".join(key for key in theirs if key != "target")
        claims.unproven.append(printable(f"provenance.study: {keys}. Give --study to hold the report to your own"))
    else:
        taken = taken_from_report(stored, request.study, request.agreed)
        claims.unproven += [_word(f"study.{key}", theirs.get(key)) for key in taken]


def _files(stored: Results, rerun: Results, request: Request, claims: Claims) -> None:
    theirs = stored.provenance.code
    ours = rerun.provenance.code
    claims.code += [printable(f"{name} is not the file that was audited") for name in _absent(theirs, ours)]
    pointed = request.pointed.keys() & set(MODELS)
    # A model that was first passed in Python has no hash to differ from.
    if not claims.code and pointed <= stored.provenance.study.keys():
        claims.code += [printable(f"the report has no hash of {name}") for name in _absent(ours, theirs)]
    if claims.code or theirs == ours:
        return
    if pointed:
        claims.unproven.append(_word("code", sorted(theirs), "; the names of the files"))
    else:
        claims.code += changes(theirs, ours)


def _absent(files: dict[str, str], others: dict[str, str]) -> list[str]:
    return [name for name, digest in files.items() if digest not in others.values()]


def weigh_claims(stored: Results, rerun: Results, request: Request) -> Claims:
    claims = Claims()
    _settings(stored, rerun, request, claims)
    _files(stored, rerun, request, claims)
    record = stored.provenance.model_dump(mode="json")
    if "date" not in rerun.provenance.study:
        claims.unproven.append(_word("date", record["date"]))
    elif stored.provenance.date != rerun.provenance.date:
        claims.study.append(f"date: {stored.provenance.date} → {rerun.provenance.date}")
    claims.unproven += [_word(key, record[key]) for key in ("command", "origin", "flags")]
    if stored.provenance.machine != rerun.provenance.machine:
        claims.unproven.append(_word("machine", record["machine"]))
    return claims
