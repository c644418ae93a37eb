"""Open a results.json, an audit's folder or a report.pdf. Nothing in them is run, and no path in them is read."""

import io
import logging
from dataclasses import dataclass
from pathlib import Path

from auditkit.errors import InputError
from auditkit.results import Results, parse_results


@dataclass(frozen=True)
class Opened:
    results: Results
    stored: bytes
    pdf: bytes | None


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


def open_audit(path: Path) -> Opened:
    file = path / "results.json" if path.is_dir() else path
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    pdf = content if content.startswith(b"%PDF") else None
    stored = content if pdf is None else _attachment(pdf, file.name)
    return Opened(parse_results(stored, file.name), stored, pdf)
