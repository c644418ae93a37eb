"""Rerun an audit without the cache, and say whether the report is what the table gives."""

import difflib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pypdf

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import load_inputs
from auditkit.display.text import printable
from auditkit.errors import InputError
from auditkit.io.formats import FILES
from auditkit.render.output import render
from auditkit.results import Results
from auditkit.results.opening import Opened
from auditkit.results.provenance import Origin, code_references
from auditkit.study import Study, build_study
from auditkit.verify.diff import changes, data_changes, listing, score_changes

LISTED = 8
NOT_REAPPLIED = ("data", "test", "model")
"""Flags that name files. Only the person verifying may point to those."""


@dataclass(frozen=True)
class Verified:
    status: Literal[0, 1, 3]
    lines: list[str]


def _differs(*lines: str) -> Verified:
    return Verified(1, list(lines))


def _unconfirmed(reason: str, *lines: str) -> Verified:
    return Verified(3, [f"Could not confirm: {reason}", *lines])


def _from_stored(stored: Results, pointed: dict[str, Any]) -> tuple[Study, list[str]]:
    """The stored study on the files pointed to, less what else it names; and a list of what that was."""
    settings = json.loads(json.dumps(stored.provenance.study))
    missing = []
    study = build_study(settings, "The stored study")
    if study.model and "model" not in pointed:
        missing.append("the model (give --model)")
    elif stored.provenance.origin == "python" and stored.model.origin not in ("built_in", "candidate", "scores"):
        missing += ["the model, which was passed in Python (give --model)"] * ("model" not in pointed)
    if (study.test or stored.data.split.holdout == "table") and "test" not in pointed:
        missing.append("the test table (give --test)")
    others = study.model_copy(update={"model": None, "data": study.data.model_copy(update={"generator": None})})
    if code_references(others) or any(stage.table for stage in study.rounds):
        missing.append("the study's own code or joined tables (give --study)")
    elif any(column.derived_from is not None for column in stored.data.columns) or stored.data.split.kind == "custom":
        missing.append("the derive function or splitter that was passed in Python")
    if "scoring" in stored.provenance.flags:
        missing.append("the scorer that was passed in Python")
    for block in ("data", "test"):
        # A stored query is only a hash, and a stored generator is never run.
        settings[block] = {k: v for k, v in settings.get(block, {}).items() if k not in ("query", "generator", "path")}
    settings |= {"model": None, "test": settings["test"] if "test" in pointed else None}
    return build_study(settings, "The stored study").with_settings(pointed), missing


def _words(pdf: bytes) -> list[tuple[int, str]]:
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [(number, word) for number, page in enumerate(pages, 1) for word in page.extract_text().split()]


def _check_pages(opened: Opened, templates: Path | None) -> Verified | None:
    """None when the PDF is, byte for byte, the one that its attachment renders to."""
    if opened.pdf is None:
        return None
    rendered = render(opened.results, {"pdf"}, templates, stored=opened.stored)
    if rendered.problems:
        return _unconfirmed("the pages cannot be rebuilt here.", str(rendered.problems[0]))
    rebuilt = rendered.files[FILES["pdf"]]
    if rebuilt == opened.pdf:
        return None
    shown = _words(opened.pdf)
    due = _words(rebuilt)
    matcher = difflib.SequenceMatcher(None, [word for _, word in shown], [word for _, word in due])
    edits = []
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            page = shown[min(a, len(shown) - 1)][0] if shown else 1
            there, here = (" ".join(word for _, word in words[:12]) for words in (shown[a:b], due[c:d]))
            edits.append(printable(f"page {page} shows “{there}” where the results give “{here}”"))
    theirs, ours = (
        getattr(pypdf.PdfReader(io.BytesIO(pdf)).metadata, "creator", None) for pdf in (opened.pdf, rebuilt)
    )
    if theirs and theirs != ours:
        return _unconfirmed(
            "the pages were set with other templates or libraries (give --templates, if any were used).",
            printable(f"  {theirs} → {ours}"),
            *listing("Text", edits, LISTED),
        )
    edits = edits or ["the text is the same, but a drawing, a note or the file itself was changed or saved again"]
    return _differs("Differs: the pages are not those of the attached results.", *listing("Pages", edits, LISTED))


def _numbers(opened: Opened, rerun: Results) -> list[str]:
    stored = json.loads(opened.stored)
    fresh = json.loads(rerun.to_json())
    return changes(*({key: value for key, value in side.items() if key != "provenance"} for side in (stored, fresh)))


def _settings(results: Results) -> dict[str, Any]:
    """Where a table or a model was read from does not matter: their hashes and the numbers speak for them."""
    settings = {key: value for key, value in results.provenance.study.items() if key not in ("test", "model")}
    return settings | {"data": {"source": settings.get("data", {}).get("source")}}


def _compare(opened: Opened, rerun: Results) -> Verified | None:
    stored = opened.results
    numbers = _numbers(opened, rerun)
    # A file that the stored audit did not name, such as a model first passed in Python, has no hash to differ from.
    code = [name for name, digest in stored.provenance.code.items() if digest not in rerun.provenance.code.values()]
    causes = {
        "data": data_changes(stored, rerun),
        "study": changes(_settings(stored), _settings(rerun)),
        "code": [printable(f"{name} is not the file that was audited") for name in code],
    }
    moved = listing("How far the scores moved (unpaired)", score_changes(stored, rerun))
    if named := [name for name, lines in causes.items() if lines]:
        details = [line for name in named for line in listing(name.capitalize(), causes[name], LISTED)]
        return _differs(f"Differs: {', '.join(named)}.", *details, *moved, *listing("Numbers", numbers, LISTED))
    if versions := changes(stored.provenance.versions, rerun.provenance.versions):
        still = moved or [f"No main score moved; {len(numbers):,} other values did." if numbers else "No number moved."]
        return _unconfirmed("library versions differ.", *listing("Versions", versions), *still)
    if numbers:
        return _differs(
            "Differs: numbers, although the data, study and code are the same.",
            *listing("Numbers", numbers, LISTED),
            *moved,
        )
    return None


def verify(
    opened: Opened,
    study: tuple[Study, Path] | None,
    pointed: dict[str, Any],
    templates: Path | None,
    rerun: Callable[[Study, Origin], Results],
) -> Verified:
    """`study` and `pointed` (settings that name files) come from the person verifying, never from the report."""
    stored = opened.results
    missing = list[str]()
    pages = _check_pages(opened, templates)
    if study is None:
        (again, missing) = _from_stored(stored, pointed)
        folder = Path()
    else:
        record = stored.provenance
        folder = study[1]
        defaults = {key: Study.model_fields[key].default for key in record.flags if key in Study.model_fields}
        flags = {
            key: record.study.get(key, default)
            for key, default in defaults.items()
            if key not in (*NOT_REAPPLIED, "derive", "split", "rounds")
        }
        again = study[0].with_settings(flags).with_settings(pointed)
        missing = [
            f"the {key} that was given by a flag (give --{key})"
            for key in ("test", "model")
            if key in record.flags and key not in pointed
        ]
    if missing:
        outcome: Verified | None = _without_rerun(stored, again, missing)
    else:
        outcome = _compare(opened, rerun(again, Origin("study", folder)))
    failures = sorted((found for found in (outcome, pages) if found), key=lambda found: found.status)
    if not failures:
        return Verified(0, [f"Reproduced exactly: every number{', and every byte of the PDF' if opened.pdf else ''}."])
    return Verified(failures[0].status, [line for found in failures for line in found.lines])


def _without_rerun(stored: Results, study: Study, missing: list[str]) -> Verified:
    """The numbers cannot be made again, but the table can often still be told from another."""
    reason = f"not at hand: {'; '.join(missing)}."
    only_the_model = all(entry.startswith("the model") for entry in missing) and stored.provenance.origin != "python"
    if not only_the_model or code_references(study):
        return _unconfirmed(reason, "Nothing was rerun.")
    try:
        data = build_dataset(study, load_inputs(study, Path()))[2]
    except InputError as error:
        return _unconfirmed(reason, str(error))
    if lines := data_changes(stored, stored.model_copy(update={"data": data})):
        return _differs("Differs: data.", *listing("Data", lines, LISTED))
    return _unconfirmed(reason, "The table is the one that was audited. No score was rerun.")
