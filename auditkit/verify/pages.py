"""Do the documents show the results that come with them?"""

import difflib
import io
import json
from pathlib import Path

import pypdf

from auditkit.checks.catalogue import EVIDENCE
from auditkit.display.text import printable
from auditkit.errors import InputError
from auditkit.io.formats import FILES, SAVED_FILES
from auditkit.render.output import render
from auditkit.render.pdf import FONTS_KEY
from auditkit.results.opening import Opened, open_audit
from auditkit.verify.outcome import Verified, differs, some, unconfirmed

REBUILT = ("pdf", "html", "md")
QUOTED_WORDS = 12


def _words(pdf: bytes) -> list[tuple[int, str]]:
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [(number, word) for number, page in enumerate(pages, 1) for word in page.extract_text().split()]


def _quoted(words: list[tuple[int, str]]) -> str:
    return " ".join(word for _, word in words[:QUOTED_WORDS])


def _edits(pdf: bytes, rebuilt: bytes) -> list[str]:
    shown = _words(pdf)
    due = _words(rebuilt)
    matcher = difflib.SequenceMatcher(None, [word for _, word in shown], [word for _, word in due])
    edits = []
    for tag, start, end, due_start, due_end in matcher.get_opcodes():
        if tag != "equal":
            page = shown[min(start, len(shown) - 1)][0] if shown else 1
            there = _quoted(shown[start:end])
            here = _quoted(due[due_start:due_end])
            edits.append(printable(f"page {page} shows “{there}” where the results give “{here}”"))
    return edits


def _setters(pdf: bytes) -> set[str]:
    """The libraries, templates and fonts that a PDF says it was set with. None, if another program saved it."""
    stated = pypdf.PdfReader(io.BytesIO(pdf)).metadata
    if stated is None or not str(stated.creator).startswith("auditkit"):
        return set()
    return {*str(stated.creator).split(", "), f"fonts: {stated.get(f'/{FONTS_KEY}')}"}


def check_pdf(opened: Opened, pdf: bytes, templates: Path | None) -> Verified | None:
    """None when the PDF is, byte for byte, the one that its attachment renders to."""
    rendered = render(opened.results, {"pdf"}, templates, stored=opened.stored)
    if rendered.problems:
        return unconfirmed("the pages cannot be rebuilt here.", str(rendered.problems[0]))
    rebuilt = rendered.files[FILES["pdf"]]
    if rebuilt == pdf:
        return None
    edits = _edits(pdf, rebuilt)
    theirs = _setters(pdf)
    ours = _setters(rebuilt)
    if theirs and theirs != ours:
        return unconfirmed(
            "the pages were set with other templates, libraries or fonts (give --templates, if any were used).",
            printable(f"  {', '.join(sorted(theirs - ours))} → {', '.join(sorted(ours - theirs))}"),
            *some("Text", edits),
        )
    edits = edits or ["the text is the same, but a drawing, a note or the file itself was changed or saved again"]
    return differs("the pages are not those of the attached results.", *some("Pages", edits))


def _check_pdf_beside(opened: Opened, file: Path, templates: Path | None) -> Verified | None:
    try:
        attached = open_audit(file, EVIDENCE)
    except InputError as error:
        return differs(f"{file.name} is not this audit's.", str(error))
    if attached.pdf is None or json.loads(attached.stored) != json.loads(opened.stored):
        return differs(f"{file.name} holds other results than results.json.")
    return check_pdf(attached, attached.pdf, templates)


def check_folder(opened: Opened, templates: Path | None) -> list[Verified]:
    """What is wrong with the reports beside a results.json."""
    folder = opened.file.parent
    present = {name for name in REBUILT if (folder / FILES[name]).is_file()}
    pdf = _check_pdf_beside(opened, folder / FILES["pdf"], templates) if "pdf" in present else None
    if pdf is not None:
        return [pdf]
    texts = present - {"pdf"}
    rebuilt = render(opened.results, texts, templates).files
    changed = [FILES[name] for name in sorted(texts) if (folder / FILES[name]).read_bytes() != rebuilt[FILES[name]]]
    # Only a PDF says which templates and libraries set it.
    if "pdf" in present:
        return [differs(f"{name} is not that of the results.") for name in changed]
    return [unconfirmed(f"{name} was edited, or set with other templates or libraries.") for name in changed]


def unchecked_files(opened: Opened, whole_folder: bool) -> list[str]:
    """Those beside the report that a reader could take to be verified with it."""
    folder = opened.file.parent
    names = {"results.json", *FILES.values(), *SAVED_FILES}
    if not whole_folder:
        return sorted(name for name in names - {opened.file.name} if (folder / name).is_file())
    names |= {file.name for file in folder.iterdir() if file.suffix.lower() == ".pdf"}
    names -= {"results.json", *(FILES[name] for name in REBUILT)}
    return sorted(printable(name) for name in names if (folder / name).is_file())
