"""Open a results.json, an audit's folder or a report.pdf. Nothing in them is run, and no path in them is read."""

import contextlib
import io
import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from auditkit.errors import FormatError, InputError
from auditkit.results import SCHEMA, Results
from auditkit.results.migration import from_schema_1
from auditkit.results.records import Evidence


@dataclass(frozen=True)
class Opened:
    results: Results
    stored: str
    pdf: bytes | None
    file: Path


@contextlib.contextmanager
def blaming(*opened: Opened) -> Iterator[None]:
    """Stored results can be valid field by field and still not fit together, such as a curve with a point cut out."""
    try:
        yield
    except (InputError, FormatError):
        raise
    except Exception as error:
        names = " or ".join(dict.fromkeys(str(entry.file) for entry in opened))
        raise InputError(
            f"The results in {names} do not fit together ({type(error).__name__}: {error}). "
            "If the file was edited, get the original or run the audit again."
        ) from error


def _attachment(pdf: bytes, name: str) -> bytes:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        return pypdf.PdfReader(io.BytesIO(pdf)).attachments["results.json"][-1]
    except KeyError:
        raise InputError(
            f"{name} has no results.json attached. Printing to a new PDF drops it; get the original."
        ) from None
    except Exception as error:
        raise InputError(f"{name} cannot be read as a PDF: {error}") from error


def parse_results(data: bytes, name: str, evidence: Mapping[str, type[Evidence]]) -> Results:
    """`evidence` gives the model by which each built-in check's section is read."""
    try:
        stored = json.loads(data)
        version = stored["schema"]
        stored = from_schema_1(stored) if version == 1 else stored
        added = {check["name"] for check in stored.get("added_checks", ())}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            f"{name} is not an audit's results. Give the results.json that `auditkit run` wrote."
        ) from None
    if isinstance(version, int) and version > SCHEMA:
        raise InputError(f"{name} has schema {version}, and this auditkit reads up to {SCHEMA}. Upgrade auditkit.")
    try:
        return Results.model_validate(stored, context={key: evidence[key] for key in evidence.keys() - added})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{name} is damaged at {where}: {first['msg']}. Run the audit again.") from None


def open_audit(path: Path, evidence: Mapping[str, type[Evidence]]) -> Opened:
    file = path / "results.json" if path.is_dir() else path
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    pdf = content if content.startswith(b"%PDF") else None
    stored = content if pdf is None else _attachment(pdf, file.name)
    results = parse_results(stored, file.name, evidence)
    return Opened(results, stored.decode(json.detect_encoding(stored), errors="replace"), pdf, file)
