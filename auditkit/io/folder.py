"""Write a folder safely."""

import os
from pathlib import Path

from auditkit.errors import InputError
from auditkit.io.formats import FILES


def write_files(files: dict[str, bytes], folder: Path) -> None:
    """A failure while writing, such as a full disk, leaves the earlier report as it was."""
    staged = {folder / name: (folder / name).with_name(f".{Path(name).name}.{os.getpid()}.part") for name in files}
    try:
        for (target, part), content in zip(staged.items(), files.values(), strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            part.write_bytes(content)
        earlier = folder / "results.json"
        if "results.json" in files and earlier.is_file() and earlier.read_bytes() != files["results.json"]:
            # A report of other results must not pass for this one's, and is not ours to delete.
            for stale in (folder / name for name in (*FILES.values(), "model.skops") if name not in files):
                if stale.is_file():
                    stale.replace(stale.with_stem(f"{stale.stem}.previous"))
        for target, part in staged.items():
            part.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another folder with --out.") from None
    finally:
        for part in filter(Path.exists, staged.values()):
            part.unlink()
