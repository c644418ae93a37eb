"""A user's folder of templates. One that names a template by a path that has moved is refused, never ignored."""

from pathlib import Path

from auditkit.errors import InputError
from auditkit.io.formats import PACKAGED

MOVED = {
    "sections/not_run.qmd.j2": "parts/not_run.qmd.j2",
    "parts/questions.j2": "parts/statuses.j2",
}


def _new_path(old: Path) -> str | None:
    if old.as_posix() in MOVED:
        return MOVED[old.as_posix()]
    patterns = {
        "sections": f"checks/{old.name.removesuffix('.qmd.j2')}/section.qmd.j2",
        "findings": f"**/{old.name}",
    }
    pattern = patterns.get(old.parent.as_posix())
    found = next(PACKAGED.glob(pattern), None) if pattern else None
    return found.relative_to(PACKAGED).as_posix() if found else None


def check_overrides(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"The templates folder {folder} does not exist. Check the path.")
    for file in sorted(folder.glob("*/*.j2")):
        old = file.relative_to(folder)
        if new := _new_path(old):
            raise InputError(f"The template {old.as_posix()} is now {new}. Move your copy there, in {folder}.")
