"""Load the Python that a study names, as `file.py:name` or `module:name`."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from auditkit.errors import InputError, suggest

STUDY_MODULE = "_study_"


def file_of(reference: str, folder: Path) -> Path | None:
    """The file in the study's folder that a reference stands for, if there is one."""
    place = reference.rpartition(":")[0]
    return next((file for name in (reference, place, f"{place}.py") if (file := folder / name).is_file()), None)


def load_object(reference: str, folder: Path, setting: str) -> Any:
    """Modules are looked for in the study's folder first, and then among those installed."""
    place, _, name = reference.rpartition(":")
    if not place or not name.isidentifier():
        raise InputError(f"{setting} must have the form module:name or file.py:name, got {reference!r}.")
    file = file_of(reference, folder)
    if place.endswith(".py") and file is None:
        raise InputError(
            f"{setting} names {folder / place}, which does not exist. Paths start from the study's folder."
        )
    search = str((file.parent if file else folder).resolve())
    sys.path.insert(0, search)
    try:
        if file and (spec := importlib.util.spec_from_file_location(STUDY_MODULE + file.stem, file)):
            # Run afresh each time: two studies may each have a features.py.
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
        else:
            module = importlib.import_module(place)
    except Exception as error:
        raise InputError(f"Cannot import {place!r}, named by {setting}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(search)
    if not hasattr(module, name):
        public = [option for option in vars(module) if not option.startswith("_")]
        raise InputError(f"{place} has no {name!r}, named by {setting}. {suggest(name, public)}")
    return getattr(module, name)


def call_object(reference: str, folder: Path, setting: str, **arguments: Any) -> Any:
    """What the named function or class returns; any other object is taken as it is."""
    found = load_object(reference, folder, setting)
    try:
        return found(**arguments) if callable(found) else found
    except Exception as error:
        raise InputError(f"{reference}, named by {setting}, failed: {type(error).__name__}: {error}") from error
