"""The file that `--rows` names."""

from dataclasses import dataclass
from pathlib import Path

from auditkit.checks.context import Context
from auditkit.data.dataset import Holdout
from auditkit.errors import InputError
from auditkit.io.folder import Folder
from auditkit.io.spreadsheet import as_csv
from auditkit.results.records import Evidence, NotRun
from auditkit.rows.frame import row_frame


@dataclass(frozen=True)
class RowFile:
    path: Path
    inputs: tuple[Path, ...]

    @property
    def _folder(self) -> Folder:
        return Folder(self.path.parent, self.inputs, option="--rows")

    def check(self) -> None:
        """Refuse before the first fit what could not be written after the last. No file of a report is a CSV."""
        if self.path.suffix.lower() != ".csv":
            raise InputError(f"--rows writes a CSV file, so its name must end in .csv; got {self.path.name!r}.")
        self._folder.check([self.path.name])

    def write(self, context: Context, holdout: Holdout | None, segments: Evidence | NotRun) -> None:
        self._folder.write({self.path.name: as_csv(row_frame(context, holdout, segments))})
