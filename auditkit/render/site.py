"""Turn audits into a Quarto website, from the same templates as their reports."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from auditkit.checks.catalogue import EVIDENCE
from auditkit.errors import FormatError, InputError
from auditkit.io.folder import write_files
from auditkit.io.formats import FILES
from auditkit.render.document import Templates
from auditkit.render.environment import environment
from auditkit.render.output import render
from auditkit.results.opening import open_audit
from auditkit.study.file import load_study

STAMP = 1_600_000_000
"""Quarto writes the times of its sources into the site, so they are all given this one."""


@dataclass(frozen=True)
class Entry:
    slug: str
    templates: Templates
    pdf: bool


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
    for path in audits:
        if (path / "study.yml").is_file() and not (path / "results.json").exists():
            absent.append(load_study(path)[0])
            continue
        results = open_audit(path, EVIDENCE).results
        slug = _slug(path, {entry.slug for entry in entries})
        rendered = render(results, {"qmd", "pdf"}, overrides, for_site=True)
        rendered.files["index.qmd"] = rendered.files.pop(FILES["qmd"])
        files |= {f"{slug}/{name}": content for name, content in rendered.files.items()}
        problems += rendered.problems
        entries.append(Entry(slug, Templates(results, overrides), not rendered.problems))
    index = environment(overrides).get_template("site/index.qmd.j2").render(entries=entries, absent=absent)
    return {**files, "index.qmd": index.encode()}, problems[:1]


def find_quarto() -> str:
    if quarto := shutil.which("quarto"):
        return quarto
    raise FormatError(
        "The site was not built: it needs Quarto. Install it from https://quarto.org/docs/get-started/ or with "
        "`conda install -c conda-forge quarto`."
    )


def build(files: dict[str, bytes], out: Path, overrides: Path | None) -> None:
    """Render in a scratch folder, so that a failure leaves an earlier site whole."""
    quarto = find_quarto()
    if out.is_dir() and any(out.iterdir()) and not (out / "search.json").is_file():
        raise InputError(f"{out} holds other files, and a site replaces its folder. Choose an empty one with --out.")
    project = environment(overrides).get_template("site/_quarto.yml.j2").render()
    with tempfile.TemporaryDirectory() as scratch:
        write_files({**files, "_quarto.yml": project.encode()}, Path(scratch))
        for file in Path(scratch).rglob("*"):
            os.utime(file, (STAMP, STAMP))
        done = subprocess.run(
            [quarto, "render", "--no-execute"], cwd=scratch, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise FormatError(f"Quarto could not build the site:\n{done.stderr[-2000:]}")
        built = Path(scratch, "_site")
        made = {file.relative_to(built).as_posix(): file.read_bytes() for file in built.rglob("*") if file.is_file()}
    write_files(made, out)
    # An audit that was taken off the list must not stay published.
    for earlier in out.glob("*/results.json"):
        if f"{earlier.parent.name}/results.json" not in made and (earlier.parent / "index.html").is_file():
            shutil.rmtree(earlier.parent)
