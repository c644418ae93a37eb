"""Get through the imports quickly. They take as long as all the fits of a small table."""

import atexit
import ctypes
import gc
import importlib
import platform
import sys

from auditkit.helpers import HELPERS, count_cores, resume_collecting

EARLY_HELPERS = 3
M_ARENA_MAX = -8
NEEDED = ("auditkit.pipeline", "auditkit.render.output")


def _share_heaps(cores: int) -> None:
    """glibc gives each thread a heap, and keeps what was freed in each. An audit has many more threads than cores."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, cores)


def load_libraries(n_jobs: int) -> None:
    """The other cores would be idle meanwhile, so helpers start on them at no cost in time."""
    if "auditkit.pipeline" in sys.modules:
        return
    gc.disable()
    try:
        cores = count_cores(n_jobs)
        _share_heaps(cores)
        HELPERS.hire(min(cores - 1, EARLY_HELPERS), (*NEEDED, "weasyprint"))
        atexit.register(HELPERS.dismiss)
        for name in NEEDED:
            importlib.import_module(name)
    finally:
        resume_collecting()
