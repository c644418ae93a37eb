"""Get through the imports quickly. They take as long as all the fits of a small table."""

import atexit
import gc
import importlib
import sys

from auditkit.helpers import HELPERS, count_cores, resume_collecting

EARLY_HELPERS = 3
NEEDED = ("auditkit.pipeline", "auditkit.render.output")


def load_libraries(n_jobs: int) -> None:
    """The other cores would be idle meanwhile, so helpers start on them at no cost in time."""
    if "auditkit.pipeline" in sys.modules:
        return
    gc.disable()
    try:
        HELPERS.hire(min(count_cores(n_jobs) - 1, EARLY_HELPERS), (*NEEDED, "weasyprint"))
        atexit.register(HELPERS.dismiss)
        for name in NEEDED:
            importlib.import_module(name)
    finally:
        resume_collecting()
