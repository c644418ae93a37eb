"""The hash by which tables, splits and fits are known."""

import hashlib
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = np.ascontiguousarray(part).tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        state.update(len(data).to_bytes(8, "big"))
        state.update(data)
    return state.hexdigest()
