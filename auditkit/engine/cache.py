"""Fits kept on disk between runs. The cache may fail in any way without changing a result."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path

import platformdirs

from auditkit.data.digest import digest
from auditkit.engine.job import Fit
from auditkit.environment import source_digest, versions

FILE = "fits.sqlite"
SIZE_LIMIT = 2**30
SEAL_BYTES = 32
SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS fits (key TEXT PRIMARY KEY, entry BLOB);
"""
USED_BYTES = """
SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
DROP_OLDEST = "DELETE FROM fits WHERE rowid IN (SELECT rowid FROM fits ORDER BY rowid LIMIT 16)"


def _seal(key: str, data: bytes) -> bytes:
    """It covers the key, so that a whole entry in the wrong place is refused too."""
    return hashlib.sha256(key.encode() + data).digest()


class DiskCache:
    """Entries are plain arrays under a checksum. Nothing that is read from here is ever unpickled."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        folder = Path(os.environ.get("AUDITKIT_CACHE") or platformdirs.user_cache_dir("auditkit"))
        self._file = Path(os.path.expanduser(folder), FILE)  # noqa: PTH111 - pathlib's raises on an unknown user
        self._tell = tell
        self._code = digest(source_digest(), versions())
        self._lock = threading.Lock()
        self._store: sqlite3.Connection | None = None
        try:
            # Predictions for single rows are kept here, so only their owner may look.
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._file.exists():
                self._file.touch(mode=0o600)
            self._store = sqlite3.connect(self._file, timeout=10, isolation_level=None, check_same_thread=False)
            self._store.executescript(SETUP)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self._disconnect()
        self._tell(
            f"The cache {self._file} cannot be used ({error}), so this run goes on without it. "
            "If it is damaged, delete it; to keep it elsewhere, set AUDITKIT_CACHE."
        )

    def _disconnect(self) -> None:
        if self._store is not None:
            self._store.close()
        self._store = None

    def _ask(self, statement: str, *values: object) -> object:
        """The first value that a statement gives, or None."""
        with self._lock:
            if self._store is None:
                return None
            try:
                rows = self._store.execute(statement, values).fetchall()
            except (sqlite3.Error, OverflowError) as error:
                self._give_up(error)
                return None
        return rows[0][0] if rows else None

    def get(self, key: str) -> Fit | None:
        key = digest(self._code, key)
        entry = self._ask("SELECT entry FROM fits WHERE key = ?", key)
        if not isinstance(entry, bytes) or entry[:SEAL_BYTES] != _seal(key, entry[SEAL_BYTES:]):
            return None
        return Fit.from_bytes(entry[SEAL_BYTES:])

    def put(self, key: str, fit: Fit) -> None:
        key = digest(self._code, key)
        data = fit.to_bytes()
        self._ask("INSERT OR REPLACE INTO fits VALUES (?, ?)", key, _seal(key, data) + data)
        used = self._ask(USED_BYTES)
        if isinstance(used, int) and used > SIZE_LIMIT:
            self._ask(DROP_OLDEST)

    def close(self) -> None:
        with self._lock:
            self._disconnect()
