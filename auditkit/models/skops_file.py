"""Load a skops file, trusting only what cannot run code of the file's choosing."""

import zipfile
from pathlib import Path
from typing import Any

from auditkit.errors import InputError

SKOPS_TRUSTED = ("sklearn.", "imblearn.", "xgboost.sklearn.", "xgboost.core.Booster", "lightgbm.sklearn.")
SKOPS_PLAIN = ("numpy.dtype", "collections.OrderedDict", "collections.defaultdict", "lightgbm.basic.Booster")


def load_skops(path: Path, trust: bool, also: tuple[str, ...] = ()) -> Any:
    import skops.io  # Slow to import.

    if not zipfile.is_zipfile(path):
        raise InputError(f"{path.name} is not a skops file, or is damaged. Save it again.")
    unknown = skops.io.get_untrusted_types(file=path)
    foreign = [name for name in unknown if not name.startswith(SKOPS_TRUSTED + also) and name not in SKOPS_PLAIN]
    if foreign and not trust:
        raise InputError(
            f"{path.name} uses {', '.join(foreign[:5])}, which could run any code. If you trust it, add --allow-pickle."
        )
    return skops.io.load(path, trusted=unknown)
