"""The one place that writes files. It replaces or removes only bytes that it wrote, and never an input."""

import contextlib
import itertools
import logging
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from auditkit.errors import InputError
from auditkit.io.formats import FILES
from auditkit.io.ownership import RECORD, SEAL, Record, is_sealed, read_record, record_text, sha256, sha256_of
from auditkit.io.unrecorded import looks_like_ours

log = logging.getLogger("auditkit")
RESULTS = "results.json"
MADE_FROM_RESULTS = (*FILES.values(), "model.skops")
KEPT = ".previous"


class Standing(Enum):
    ABSENT = auto()
    OURS = auto()
    UNRECORDED = auto()
    EDITED = auto()
    FOREIGN = auto()
    INPUT = auto()


REFUSALS = {
    Standing.EDITED: "was changed after auditkit wrote it",
    Standing.FOREIGN: "was not written by auditkit",
    Standing.INPUT: "is an input of this command",
}
CAME_FROM_US = (Standing.OURS, Standing.UNRECORDED, Standing.EDITED)


@dataclass
class _Plan:
    """What one writing does to each name."""

    write: dict[str, bytes] = field(default_factory=dict)
    move: dict[str, str] = field(default_factory=dict)
    delete: list[str] = field(default_factory=list)
    record: Record = field(default_factory=dict)


@dataclass(frozen=True)
class Folder:
    """A place for output. Names are relative to it, with forward slashes."""

    path: Path
    inputs: tuple[Path, ...] = ()
    option: str = "--out"
    """The flag that chose it, for refusals to name."""

    def is_input(self, name: str) -> bool:
        file = self.path / name
        return file.exists() and any(source.exists() and file.samefile(source) for source in self.inputs)

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse before the work what `write` would refuse after it."""
        with self._explaining():
            record = self._record()
            for name in names:
                self._require_replaceable(name, self._standing(name, record))

    def write(self, files: Mapping[str, bytes], remove: Iterable[str] = ()) -> None:
        """Write all the files or none. Of the names in `remove`, those that are not ours are left."""
        with self._explaining():
            record = self._record()
            plan = self._plan(files, remove, record)
            # The record goes first and holds both versions, so a run that is killed halfway disowns no file.
            both = {name: record.get(name, set()) | plan.record.get(name, set()) for name in record | plan.record}
            with self._staging() as staging:
                parts = [(RECORD, record_text(both)), *plan.write.items(), (RECORD, record_text(plan.record))]
                staged = [(_stage(staging, number, *part), part[0]) for number, part in enumerate(parts)]
                self._clear(plan)
                for part, name in staged:
                    _move(part, self.path / name)
        if kept := [Path(place).parts[0] for place in plan.move.values() if place.startswith(KEPT)]:
            log.warning(
                "Earlier output that auditkit had no record of is now in %s. Delete it if you do not need it.",
                self.path / kept[0],
            )

    def create(self, name: str, content: bytes) -> None:
        """Write a file that is the user's from then on, and so is never replaced."""
        self.check_absent(name)
        with self._explaining(), self._staging() as staging:
            _move(_stage(staging, 0, name, content), self.path / name)

    def check_absent(self, name: str) -> None:
        if os.path.lexists(self.path / name):
            raise InputError(f"{self.path / name} already exists. Move it, or choose another place with {self.option}.")

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Choose another place with {self.option}."
            ) from None

    @contextlib.contextmanager
    def _staging(self) -> Iterator[Path]:
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".auditkit-", dir=self.path) as staging:
            yield Path(staging)

    def _record(self) -> Record:
        nearest = _nearest_existing(self.path)
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, and the output needs a folder. Choose another with {self.option}.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"Cannot write to {nearest}: permission denied. Choose another place with {self.option}.")
        record = read_record(self.path)
        if record is None:
            raise self._refusal(RECORD, Standing.FOREIGN)
        return record

    def _standing(self, name: str, record: Record) -> Standing:
        file = self.path / name
        if not os.path.lexists(file):
            parent = _nearest_existing(file.parent)
            return Standing.ABSENT if parent.is_dir() else Standing.FOREIGN
        if self.is_input(name):
            return Standing.INPUT
        # We make no links, and one could lead anywhere.
        if not file.is_file() or file.resolve() != self.path.resolve() / name:
            return Standing.FOREIGN
        if name in record:
            return Standing.OURS if sha256_of(file) in record[name] else Standing.EDITED
        if is_sealed(file):
            return Standing.OURS
        return Standing.UNRECORDED if looks_like_ours(self.path, name) else Standing.FOREIGN

    def _refusal(self, name: str, standing: Standing) -> InputError:
        return InputError(
            f"{_nearest_existing(self.path / name)} {REFUSALS[standing]}, and would be overwritten. "
            f"Move it, or choose another place with {self.option}."
        )

    def _require_replaceable(self, name: str, standing: Standing) -> None:
        if standing in REFUSALS:
            raise self._refusal(name, standing)

    def _holds(self, name: str, content: bytes) -> bool:
        file = self.path / name
        return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content

    def _plan(self, files: Mapping[str, bytes], remove: Iterable[str], record: Record) -> _Plan:
        plan = _Plan(record={name: record[name] for name in record if (self.path / name).exists()})
        kept = self._free_name(KEPT)
        for name, content in files.items():
            standing = self._standing(name, record)
            if not self._holds(name, content):
                self._require_replaceable(name, standing)
                plan.write[name] = content
                if standing is Standing.UNRECORDED:
                    plan.move[name] = f"{kept}/{name}"
            if standing not in (Standing.FOREIGN, Standing.INPUT) and not content.startswith(SEAL):
                plan.record[name] = {sha256(content)}
        for name in sorted(set(remove) - files.keys()):
            standing = self._standing(name, record)
            if standing is Standing.OURS:
                plan.delete.append(name)
            elif standing in CAME_FROM_US:
                plan.move[name] = f"{kept}/{name}"
        if RESULTS in plan.write:
            plan.move |= self._outdated(files, record)
        for name in {*plan.delete, *plan.move} - files.keys():
            plan.record.pop(name, None)
        return plan

    def _outdated(self, files: Mapping[str, bytes], record: Record) -> dict[str, str]:
        """New names for what was made from other results, so that it cannot pass for a part of this audit."""
        moves = {}
        for name in MADE_FROM_RESULTS:
            if name not in files and self._standing(name, record) in CAME_FROM_US:
                moves[name] = self._free_name(f"{Path(name).stem}.previous", Path(name).suffix)
        return moves

    def _free_name(self, stem: str, suffix: str = "") -> str:
        numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
        return next(
            name for name in itertools.chain([stem + suffix], numbered) if not os.path.lexists(self.path / name)
        )

    def _clear(self, plan: _Plan) -> None:
        for name, place in plan.move.items():
            _move(self.path / name, self.path / place)
        for name in plan.delete:
            (self.path / name).unlink()
        emptied = {parent for name in (*plan.move, *plan.delete) for parent in Path(name).parents[:-1]}
        for folder in sorted(emptied, reverse=True):
            if not any((self.path / folder).iterdir()):
                (self.path / folder).rmdir()


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))


def _stage(staging: Path, number: int, name: str, content: bytes) -> Path:
    part = staging / f"{number}-{Path(name).name}"
    part.write_bytes(content)
    return part


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)
