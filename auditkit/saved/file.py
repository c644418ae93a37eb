"""model.skops: a skops archive with one more member, which names the format and the libraries' versions."""

import io
import json
import zipfile
from importlib import metadata
from pathlib import Path

from auditkit.data.dataset import Dataset
from auditkit.errors import FormatError, InputError
from auditkit.models.recipe import Model
from auditkit.models.skops_file import load_skops
from auditkit.saved import first_release
from auditkit.saved.model import Saved, pack

FORMAT = 2
"""The first release wrote format 1, which has no such member."""

MODEL_FILE = "model.skops"
ABOUT_MEMBER = "auditkit.json"
OWN_TYPES = (
    "auditkit.models.",
    "auditkit.saved.model.Saved",
    "auditkit.data.task.Task",
    "auditkit.data.container.Container",
)


def save(dataset: Dataset, model: Model, threshold: float | None, folder: Path) -> dict[str, bytes]:
    """The files to write. `folder` is where the study's paths start from."""
    import skops.io  # Slow to import.

    saved, files = pack(dataset, model, threshold, folder)
    try:
        stream = io.BytesIO(skops.io.dumps(saved))
    except Exception as error:
        raise FormatError(f"The model was not saved: skops cannot store it ({error}).") from error
    about = {"format": FORMAT, **{name: metadata.version(name) for name in ("auditkit", "scikit-learn")}}
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr(zipfile.ZipInfo(ABOUT_MEMBER), json.dumps(about))
    return {**files, MODEL_FILE: stream.getvalue()}


def load(audit: Path, trust: bool) -> Saved:
    path = audit / MODEL_FILE
    if not path.is_file():
        raise InputError(f"{audit} holds no saved model. Add `save_model: true` to the study and run it again.")
    about = _about(path)
    made_with = f"auditkit {about.get('auditkit')} and scikit-learn {about.get('scikit-learn')}"
    if about.get("format") not in (1, FORMAT):
        raise InputError(f"{path} was saved by {made_with}, in a newer format. Upgrade auditkit to use it.")
    try:
        saved = first_release.load(path, trust) if about["format"] == 1 else load_skops(path, trust, OWN_TYPES)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot load {path} ({type(error).__name__}). It was saved by {made_with}: "
            "predict where those are installed, or run the study again."
        ) from error
    if not isinstance(saved, Saved):
        raise InputError(f"{path} was not saved by auditkit.")
    return saved


def _about(path: Path) -> dict[str, object]:
    try:
        with zipfile.ZipFile(path) as archive:
            if ABOUT_MEMBER not in archive.namelist():
                return {"format": 1, "auditkit": "0.1", "scikit-learn": "1.9 or later"}
            return dict(json.loads(archive.read(ABOUT_MEMBER)))
    except (zipfile.BadZipFile, ValueError, TypeError):
        raise InputError(f"{path} is damaged. Run the study again.") from None
