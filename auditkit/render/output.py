"""Produce the files of a report, and put them in place only when all are ready."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from auditkit.checks.catalogue import CHECKS
from auditkit.display.drawing import as_image, draw
from auditkit.errors import FormatError, InputError
from auditkit.helpers import HELPERS
from auditkit.io.formats import FILES, LOGOS, PACKAGED
from auditkit.render import html
from auditkit.render.document import Templates
from auditkit.render.environment import source_of
from auditkit.render.markdown import to_common, to_text
from auditkit.render.pdf import to_pdf
from auditkit.results import Results


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    problems: tuple[FormatError, ...]


def summary(results: Results) -> str:
    """The verdict, the headline and what needs attention, as plain text."""
    return to_text(Templates(results).fill("verdict.txt.j2"))


def download_name(results: Results) -> str:
    """The name, without an ending, under which a site's visitor saves an audit's files."""
    words = re.sub(r"[\W_]+", "-", results.title.lower()).strip("-")[:60]
    return f"{words or 'audit'}-{results.provenance.date.isoformat()}"


def _figure(name: str, results: Results, kind: str) -> bytes:
    """A template asks for a figure by its check and its function, or by number if it came with the results."""
    section, _, figure = name.partition("-")
    for added in results.added_checks:
        if added.name == section:
            return as_image(added.pictures[int(figure) - 1], kind)
    charts = {chart.__name__: chart for check in CHECKS if check.name == section for chart in check.figures}
    if figure not in charts:
        raise InputError(f"A template asks for the figure {section}.{figure}, and there is none of that name.")
    return draw(charts[figure], results, section, kind)


def _figures(names: Sequence[str], results: Results, kind: str) -> dict[str, bytes]:
    drawn = HELPERS.share([partial(_figure, name, results, kind) for name in names])
    return {f"figures/{name}.{kind}": image for name, image in zip(names, drawn, strict=True)}


def render(
    results: Results, wanted: set[str], overrides: Path | None = None, for_site: bool = False, stored: str | None = None
) -> Rendered:
    """`stored` is the text that the results were read from. It is passed on as it is, whatever its schema."""
    stored = stored or results.to_json()
    problems = []
    files = {"results.json": stored.encode()}
    if "md" in wanted:
        files[FILES["md"]] = to_common(Templates(results, overrides).fill("summary.md.j2")).encode()
    if wanted <= {"md"}:
        return Rendered(files, ())
    logos = {name: (overrides / name).read_bytes() for name in LOGOS if overrides and (overrides / name).is_file()}
    templates = Templates(results, overrides)
    logo = next(iter(logos), None)
    document = templates.document(logo)
    date = results.provenance.date
    images = _figures(document.figures, results, "svg") | logos
    page = html.page(document, images, date.isoformat()) if wanted & {"html", "pdf"} else ""
    if "html" in wanted:
        files[FILES["html"]] = page.encode()
    if "pdf" in wanted:
        try:
            files[FILES["pdf"]] = HELPERS.do(partial(to_pdf, page, stored, date, _look(overrides)))
        except FormatError as error:
            problems.append(error)
    if "qmd" in wanted:
        offered = [name for name in (FILES["pdf"], "results.json") if for_site and name in files]
        downloads = {name: download_name(results) + Path(name).suffix for name in offered}
        markdown = templates.document(logo, downloads).markdown
        css = f"{html.font_faces(markdown)}\n{document.css}"
        if for_site:
            css += source_of(templates.environment, "site/site.css")
        files |= {FILES["qmd"]: markdown.encode(), "report.css": css.encode()} | images
        # Word cannot take SVG without further programs, so each figure is also drawn as a picture.
        files |= {} if for_site else _figures(document.figures, results, "png")
    return Rendered(files, tuple(problems))


def _look(overrides: Path | None) -> str:
    """A hash of the templates in use, by which `verify` tells another look from an edit."""
    state = hashlib.sha256()
    for folder in filter(None, [PACKAGED, overrides]):
        for file in sorted(folder.rglob("*")):
            if file.suffix in (".j2", ".css") or file.name in LOGOS:
                state.update(file.read_bytes())
    return state.hexdigest()[:12]
