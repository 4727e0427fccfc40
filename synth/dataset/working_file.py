"""A dataset that is being changed, perhaps by several commands at once. None of them undoes another."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from synth.dataset.changes import Changes, change_between, write_lock
from synth.dataset.content import Content
from synth.dataset.files import check_exists, content_to_change, read_bytes, staged, write_atomically
from synth.dataset.spellings import Notice
from synth.model.golden import AnyGolden


class WorkingFile:
    def __init__(self, path: Path, notice: Notice) -> None:
        check_exists(path)
        self.path = path
        self.revision = 0
        """Grows whenever the goldens may have changed."""
        self._notice = notice
        self._changes = Changes(path)
        self._turn = threading.Lock()
        self._content = Content(path)
        self._goldens: dict[str, AnyGolden] = {}
        self._read_as: tuple[int, ...] = ()
        self._replayed = 0

    @contextmanager
    def current(self) -> Iterator[Mapping[str, AnyGolden]]:
        """The goldens by id, which nobody else changes until the block ends."""
        with self._turn, write_lock(self.path):
            self._catch_up()
            yield self._goldens

    def put(self, updates: Mapping[str, AnyGolden | None]) -> None:
        """Inside `current`. When it returns they are on disk, though not yet in the file. None removes a golden."""
        if not updates:
            return
        self._changes.append([change_between(key, self._goldens.get(key), new) for key, new in updates.items()])
        self._replayed = self._changes.size()
        self.revision += 1
        for key, new in updates.items():
            if new is None:
                self._goldens.pop(key, None)
            else:
                self._goldens[key] = new

    def save(self) -> None:
        """Move the changes into the file. The slow part is done without the lock, so that review goes on meanwhile."""
        with write_lock(self.path, "saving"):
            self._save()

    def _save(self) -> None:
        while True:
            with self.current():
                content, read_as, saved = self._content, self._read_as, self._replayed
                goldens = list(self._goldens.values())
            if not saved:
                return
            with staged(self.path, content.encode(goldens), "saving") as put_in_place, self.current():
                if self._read_as == read_as:
                    put_in_place()
                    self._forget(saved)
                    return

    def _forget(self, saved: int) -> None:
        if later := self._changes.since(saved):
            write_atomically(self._changes.path, later)
        else:
            self._changes.path.unlink(missing_ok=True)
        self._read_as, self._replayed = self._signature(), len(later)

    def _catch_up(self) -> None:
        check_exists(self.path)
        signature, size = self._signature(), self._changes.size()
        if signature != self._read_as or size < self._replayed:
            content = content_to_change(self.path, read_bytes(self.path), self._notice)
            self._goldens, self._content, self._read_as, self._replayed = content.by_id(), content, signature, 0
            self._notice = lambda _: None  # said once
            self.revision += 1
        if size > self._replayed:
            self._changes.replay(self._changes.since(self._replayed), self._goldens)
            self._replayed = size
            self.revision += 1

    def _signature(self) -> tuple[int, ...]:
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
