"""Usable replies on disk, so that no call is paid for twice."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from synth.errors import InputError
from synth.observer import log

SECONDS_TO_WAIT = 30
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Cache:
    """Several commands may use one at a time. A damaged one is set aside, and a damaged entry is a miss."""

    def __init__(self, path: Path, *, read_only: bool = False, notice: Callable[[str], None] = log.warning) -> None:
        self.path = path
        self.read_only = read_only
        self._notice = notice
        # SQLite does not wait its turn to set a file up.
        self._setting_up = FileLock(f"{path}.lock", timeout=SECONDS_TO_WAIT)
        self._mending(self._open)

    def get(self, key: str) -> str | None:
        row = self._run("SELECT value, checksum FROM entries WHERE key = ?", key)
        intact = row and isinstance(row[0], bytes) and row[1] in (None, zlib.crc32(row[0]))
        return row[0].decode(errors="replace") if intact else None

    def put(self, key: str, value: str) -> None:
        if not self.read_only:
            self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", key, value, zlib.crc32(value.encode()))

    def forget(self, key: str) -> None:
        self._run("DELETE FROM entries WHERE key = ?", key)

    def close(self) -> None:
        self.database.close()

    def _open(self) -> None:
        with self._setting_up:
            self.database = sqlite3.connect(self.path, isolation_level=None, timeout=SECONDS_TO_WAIT)
            self.database.text_factory = bytes
            self._file = self.path.stat().st_ino
            self.database.execute("PRAGMA journal_mode=WAL")
            self.database.execute("PRAGMA synchronous=NORMAL")
            self.database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
            if len(self.database.execute("PRAGMA table_info(entries)").fetchall()) == 2:
                self.database.execute("ALTER TABLE entries ADD COLUMN checksum INTEGER")

    def _run(self, statement: str, *values: object) -> Any:
        return self._mending(lambda: self.database.execute(statement, values).fetchone())

    def _mending(self, action: Callable[[], Any]) -> Any:
        try:
            try:
                return action()
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if not getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE):
                    raise
                self._set_aside()
                self._open()
                return None if action == self._open else action()
        except sqlite3.DatabaseError as error:
            full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
            fix = "Free some disk space, and run this again to go on" if full else "Delete it, or pass --no-cache"
            raise InputError(f"Cannot use the cache {self.path} ({error}). {fix}.") from error

    def _set_aside(self) -> None:
        with self._setting_up, suppress(FileNotFoundError):
            self.database.close()
            if self.path.stat().st_ino == self._file:  # or another command has done it already
                for suffix in ("-wal", "-shm"):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                aside = self.path.replace(f"{self.path}.damaged")
                self._notice(f"The cache was damaged, so it is set aside as {aside}, and a new one is begun.")
