"""Produce the files of a report, and put them in place only when all are ready."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from auditkit.errors import FormatError, InputError
from auditkit.render import html
from auditkit.render.document import Templates
from auditkit.render.figures import draw
from auditkit.render.formats import FILES, PACKAGED
from auditkit.render.markdown import to_common, to_text
from auditkit.render.pdf import to_pdf
from auditkit.results import Results

LOGOS = ("logo.svg", "logo.png", "logo.jpg")


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    problems: tuple[FormatError, ...]


def summary(results: Results) -> str:
    """The verdict, the headline and what needs attention, as plain text."""
    return to_text(Templates(results).fill("verdict.txt.j2"))


def render(results: Results, wanted: set[str], overrides: Path | None = None, for_site: bool = False) -> Rendered:
    stored, problems = results.to_json(), []
    files = {"results.json": stored.encode()}
    if "md" in wanted:
        files[FILES["md"]] = to_common(Templates(results, overrides).fill("summary.md.j2")).encode()
    if wanted <= {"md"}:
        return Rendered(files, ())
    logos = {name: (overrides / name).read_bytes() for name in LOGOS if overrides and (overrides / name).is_file()}
    templates, logo = Templates(results, overrides), next(iter(logos), None)
    document, date = templates.document(logo), results.provenance.date
    images = {f"figures/{name}.svg": draw(name, results) for name in document.figures} | logos
    page = html.page(document, images, date.isoformat()) if wanted & {"html", "pdf"} else ""
    if "html" in wanted:
        files[FILES["html"]] = page.encode()
    if "pdf" in wanted:
        try:
            files[FILES["pdf"]] = to_pdf(page, stored, date, _look(overrides))
        except FormatError as error:
            problems.append(error)
    if "qmd" in wanted:
        downloads = tuple(name for name in (FILES["pdf"], "results.json") if for_site and name in files)
        markdown = templates.document(logo, downloads).markdown
        css = f"{html.font_faces(markdown)}\n{document.css}"
        files |= {FILES["qmd"]: markdown.encode(), "report.css": css.encode()} | images
        # Word cannot take SVG without further programs, so each figure is also drawn as a picture.
        files |= {} if for_site else {f"figures/{name}.png": draw(name, results, "png") for name in document.figures}
    return Rendered(files, tuple(problems))


def _look(overrides: Path | None) -> str:
    """A hash of the templates in use, by which `verify` tells another look from an edit."""
    state = hashlib.sha256()
    for folder in filter(None, [PACKAGED, overrides]):
        for file in sorted(folder.rglob("*")):
            if file.suffix in (".j2", ".css") or file.name in LOGOS:
                state.update(file.read_bytes())
    return state.hexdigest()[:12]


def write_files(files: dict[str, bytes], folder: Path) -> None:
    """A failure while writing, such as a full disk, leaves the earlier report as it was."""
    staged = {folder / name: (folder / name).with_name(f".{Path(name).name}.{os.getpid()}.part") for name in files}
    try:
        for (target, part), content in zip(staged.items(), files.values(), strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            part.write_bytes(content)
        earlier = folder / "results.json"
        if "results.json" in files and earlier.is_file() and earlier.read_bytes() != files["results.json"]:
            # A report of other results must not pass for this one's, and is not ours to delete.
            for stale in (folder / name for name in (*FILES.values(), "model.skops") if name not in files):
                if stale.is_file():
                    stale.replace(stale.with_stem(f"{stale.stem}.previous"))
        for target, part in staged.items():
            part.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder with --out.") from None
    finally:
        for part in filter(Path.exists, staged.values()):
            part.unlink()
