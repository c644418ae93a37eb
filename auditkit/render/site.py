"""Turn audits into a Quarto website, from the same templates as their reports."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from auditkit.checks.catalogue import EVIDENCE
from auditkit.errors import FormatError, InputError
from auditkit.io.folder import Folder
from auditkit.io.formats import FILES
from auditkit.io.ownership import read_record
from auditkit.io.unrecorded import is_page, is_site
from auditkit.render.document import Templates
from auditkit.render.environment import environment, source_of
from auditkit.render.history import Entry, histories
from auditkit.render.html import font_faces
from auditkit.render.output import download_name, render
from auditkit.results.opening import blaming, open_audit
from auditkit.study import Study, build_study
from auditkit.study.file import load_study
from auditkit.study.stored import stored_settings

STAMP = 1_600_000_000
"""Quarto writes the times of its sources into the site, so they are all given this one."""


def _slug(path: Path, taken: set[str]) -> str:
    name = (path if path.is_dir() else path.parent).resolve().name
    base = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "audit"
    return next(slug for k in range(len(taken) + 1) if (slug := f"{base}-{k + 1}" if k else base) not in taken)


def sources(audits: list[Path], overrides: Path | None) -> tuple[dict[str, bytes], list[FormatError]]:
    """The index and a page for each audit. A study that has not been run gets a line on where its table is."""
    files = dict[str, bytes]()
    problems = list[FormatError]()
    entries = list[Entry]()
    absent = []
    read = []
    for path in audits:
        if (path / "study.yml").is_file() and not (path / "results.json").exists():
            absent.append(build_study(stored_settings(load_study(path)[0])))
            continue
        opened = open_audit(path, EVIDENCE)
        read.append(opened)
        results = opened.results
        slug = _slug(path, {entry.slug for entry in entries})
        with blaming(opened):
            rendered = render(results, {"qmd", "pdf"}, overrides, for_site=True, stored=opened.stored)
        rendered.files["index.qmd"] = rendered.files.pop(FILES["qmd"])
        files |= {f"{slug}/{name}": content for name, content in rendered.files.items()}
        problems += rendered.problems
        entries.append(
            Entry(slug, Templates(results, overrides), None if rendered.problems else download_name(results))
        )
    with blaming(*read):
        return files | _index(entries, absent, overrides), problems[:1]


def _index(entries: list[Entry], absent: list[Study], overrides: Path | None) -> dict[str, bytes]:
    jinja = environment(overrides)
    index = jinja.get_template("site/index.qmd.j2").render(entries=entries, histories=histories(entries), absent=absent)
    css = "\n".join([font_faces(index), source_of(jinja, "report.css"), source_of(jinja, "site/site.css")])
    return {"index.qmd": index.encode(), "audits.css": css.encode()}


def find_quarto() -> str:
    if quarto := shutil.which("quarto"):
        return quarto
    raise FormatError(
        "The site was not built: it needs Quarto. Install it from https://quarto.org/docs/get-started/ or with "
        "`conda install -c conda-forge quarto`."
    )


def check_place(out: Folder) -> None:
    """A site is published whole, so it shares its folder with nothing that was there before it."""
    out.check(["index.html", "search.json"])
    has_site = is_site(out.path) or "search.json" in (read_record(out.path) or {})
    if not has_site and any(not entry.name.startswith(".") for entry in out.path.glob("*")):
        raise InputError(
            f"{out.path} holds other files, which a site would publish. Choose an empty folder with --out."
        )


def _earlier_files(site: Path) -> list[str]:
    folders = [folder for folder in site.glob("*") if is_page(folder) or folder.name == "site_libs"]
    found = [file.relative_to(site).as_posix() for folder in folders for file in folder.rglob("*") if file.is_file()]
    return [*found, *(name for name in read_record(site) or {} if "/" in name)]


def build(files: dict[str, bytes], out: Folder, overrides: Path | None) -> None:
    """Render in a scratch folder, so that a failure leaves an earlier site whole."""
    quarto = find_quarto()
    project = environment(overrides).get_template("site/_quarto.yml.j2").render()
    with tempfile.TemporaryDirectory() as scratch:
        Folder(Path(scratch)).write({**files, "_quarto.yml": project.encode()})
        for file in Path(scratch).rglob("*"):
            os.utime(file, (STAMP, STAMP))
        done = subprocess.run(
            [quarto, "render", "--no-execute"], cwd=scratch, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise FormatError(f"Quarto could not build the site:\n{done.stderr[-2000:]}")
        built = Path(scratch, "_site")
        made = {file.relative_to(built).as_posix(): file.read_bytes() for file in built.rglob("*") if file.is_file()}
    # An audit that was taken off the list must not stay published.
    out.write(made, remove=_earlier_files(out.path))
