"""Usable replies on disk, so that no call is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synth.errors import InputError


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Cache:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self.read_only = read_only
        with self._explained():
            self.database = sqlite3.connect(path, isolation_level=None, timeout=30)
        self._run("PRAGMA journal_mode=WAL")
        self._run("PRAGMA synchronous=NORMAL")
        self._run("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL)")

    def get(self, key: str) -> str | None:
        row = self._run("SELECT value FROM entries WHERE key = ?", key)
        return row[0] if row else None

    def put(self, key: str, value: str) -> None:
        if not self.read_only:
            self._run("INSERT OR REPLACE INTO entries VALUES (?, ?)", key, value)

    def close(self) -> None:
        self.database.close()

    def _run(self, statement: str, *values: str) -> tuple[str, ...] | None:
        with self._explained():
            row: tuple[str, ...] | None = self.database.execute(statement, values).fetchone()
        return row

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot use the cache {self.path} ({error}). Delete it, or pass --no-cache.") from error
