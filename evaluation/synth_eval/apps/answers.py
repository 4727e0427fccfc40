"""Paid work that no cache holds, kept until the run completes: an interrupted run resumes, a new one asks afresh."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from synth.dataset.journal import append_line
from synth.dataset.workspace import workspace
from synth.llm.cache import cache_key
from synth.observer import Observer

_ROW = "row-"


class Answers:
    """This one keeps nothing."""

    def __init__(self) -> None:
        self.known: dict[str, dict[str, Any]] = {}
        self.rows: dict[str, dict[str, Any]] = {}
        """The scored rows of a repeated run, whose judge has no cache."""
        self.version = ""

    def come_from(self, version: str, observer: Observer) -> None:
        """Forget those that another version of the application gave."""
        self.version, held = version[:16], self.known
        self.known = {key: fields for key, fields in held.items() if key.startswith(self.version)}
        if held and not self.known:
            observer.notice("The application has changed since the interrupted run, so it is asked afresh.")

    def key(self, *asked: object) -> str:
        return self.version + cache_key(*asked)[:32]

    def row_key(self, *scored: object) -> str:
        return _ROW + cache_key(*scored)[:32]

    def keep(self, key: str, fields: dict[str, Any]) -> None:
        pass

    def complete(self) -> None:
        pass


class _Journal(Answers):
    def __init__(self, file: BinaryIO, *, resume: bool) -> None:
        super().__init__()
        self.file, self.resume, self.completed = file, resume, False
        file.seek(0)
        for line in file if resume else ():
            with suppress(ValueError, TypeError):  # a line cut short by a crash
                key, fields = json.loads(line)
                (self.rows if str(key).startswith(_ROW) else self.known)[key] = fields

    def keep(self, key: str, fields: dict[str, Any]) -> None:
        if self.resume:
            append_line(self.file, json.dumps([key, fields], default=str).encode())
            self.file.flush()

    def complete(self) -> None:
        self.completed = True


@contextmanager
def kept_answers(*run: object, resume: bool) -> Iterator[Answers]:
    """Of the run that these values name. Without `resume` none are read or kept, and old ones go at its end."""
    path = Path(".synth") / f"answers-{cache_key(*run)[:16]}.jsonl"
    if not resume and not path.exists():
        yield Answers()
        return
    lock = FileLock(workspace(Path()) / f"{path.stem}.lock", blocking=False)
    with suppress(Timeout):
        lock.acquire()
    if not lock.is_locked:  # the same run is going on elsewhere, and its answers are not this one's
        yield Answers()
        return
    try:
        path = path.absolute()  # the application may change the working folder
        with path.open("a+b") as file:
            yield (journal := _Journal(file, resume=resume))
        if journal.completed:
            path.unlink(missing_ok=True)
    finally:
        lock.release()
