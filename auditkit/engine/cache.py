"""Fits kept on disk between runs. The cache may fail in any way without changing a result."""

import contextlib
import hashlib
import os
import platform
import sqlite3
from pathlib import Path

import diskcache
import platformdirs

from auditkit.data.table import digest
from auditkit.engine.job import Fit
from auditkit.environment import source_digest, versions

SIZE_LIMIT = 2**30
FAILURES = (OSError, sqlite3.Error, diskcache.Timeout)


class DiskCache:
    def __init__(self) -> None:
        folder = Path(os.environ.get("AUDITKIT_CACHE") or platformdirs.user_cache_dir("auditkit"))
        self._code = digest(source_digest(), versions(), platform.machine())
        self._store = None
        with contextlib.suppress(*FAILURES):
            # Predictions for single rows are kept here, so only their owner may look.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = diskcache.Cache(folder, timeout=5, size_limit=SIZE_LIMIT, sqlite_synchronous=0)

    def get(self, key: str) -> Fit | None:
        with contextlib.suppress(*FAILURES):
            entry = None if self._store is None else self._store.get(self._code + key)
            if isinstance(entry, bytes) and hashlib.sha256(entry[32:]).digest() == entry[:32]:
                return Fit.from_bytes(entry[32:])
        return None

    def put(self, key: str, fit: Fit) -> None:
        if self._store is not None:
            data = fit.to_bytes()
            with contextlib.suppress(*FAILURES):
                self._store.set(self._code + key, hashlib.sha256(data).digest() + data)
