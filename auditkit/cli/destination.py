"""Where a report goes and in which forms: checked before the work, and written after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from auditkit.errors import FormatError
from auditkit.io.folder import Folder
from auditkit.io.formats import FILES, LOGOS, SAVED_FILES
from auditkit.render.overrides import check_overrides
from auditkit.study import Study

if TYPE_CHECKING:
    from auditkit.pipeline import Finished
    from auditkit.results import Results
    from auditkit.results.opening import Opened


@dataclass(frozen=True)
class Destination:
    folder: Folder
    formats: set[str]
    templates: Path | None = None

    def check(self, study: Study) -> None:
        """Refuse before the first fit what could not be written after the last."""
        if self.templates is not None:
            check_overrides(self.templates)
        names = ["results.json", "audit.log", *(FILES[name] for name in sorted(self.formats))]
        if study.save_model:
            names += SAVED_FILES if study.derive else SAVED_FILES[:1]
        if "qmd" in self.formats:
            names += self._parts_of_qmd()
        self.folder.check(names)

    def _parts_of_qmd(self) -> list[str]:
        from auditkit.checks.catalogue import CHECKS

        figures = [file for check in CHECKS for file in self.folder.path.glob(f"figures/{check.name}-*")]
        logos = [name for name in LOGOS if self.templates and (self.templates / name).is_file()]
        # Any one name shows whether figures/ can be made.
        return ["report.css", "figures/.svg", *(f"figures/{file.name}" for file in figures), *logos]

    def publish(self, finished: "Finished") -> int:
        """Write the report and print the verdict. Returns 3 if a check or a format is missing, else 0."""
        from auditkit.render.output import render

        rendered = render(finished.results, self.formats, self.templates)
        return self._write(finished.results, rendered.files | finished.files, rendered.problems + finished.problems)

    def rebuild(self, opened: "Opened") -> int:
        """The same for results that were stored. The file that they were read from stays as it is."""
        from auditkit.render.output import render, summary
        from auditkit.results.opening import blaming

        with blaming(opened):
            rendered = render(opened.results, self.formats, self.templates, stored=opened.stored)
            summary(opened.results)  # It is printed last, and must not fail once the files are written.
        files = {name: content for name, content in rendered.files.items() if not self.folder.is_input(name)}
        if FILES["pdf"] in rendered.files.keys() - files.keys():
            typer.echo(f"{opened.file} is the input, and stays as it is. For a new PDF, give --out.", err=True)
        return self._write(opened.results, files, rendered.problems)

    def _write(self, results: "Results", files: dict[str, bytes], problems: Sequence[FormatError]) -> int:
        from auditkit.render.output import summary

        self.folder.write(files)
        typer.echo(summary(results))
        names = ", ".join(name for name in files if "/" not in name)
        typer.echo(f"Wrote {names or 'nothing'} to {self.folder.path}", err=True)
        for problem in problems:
            typer.echo(problem, err=True)
        return 3 if problems or results.any_failed else 0
