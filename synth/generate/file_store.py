"""Keep a generation's work: in the journal at once, and in the dataset file at checkpoints."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from synth.dataset.files import Stamp, append_goldens, check_name, each_golden
from synth.dataset.journal import Journal
from synth.dataset.workspace import workspace
from synth.errors import InputError
from synth.generate.batch import Batch
from synth.generate.pipeline import Store
from synth.model.golden import AnyGolden
from synth.model.journal import Entry
from synth.model.run import Outcome, Reason

CHECKPOINT_SECONDS = 2.0
# A large file is saved less often, so that saving never takes more than this share of the run.
CHECKPOINT_SHARE = 0.05


class FileStore(Store):
    def __init__(self, path: Path) -> None:
        check_name(path)
        self.path = path
        self.journal = Journal(path)
        self._fingerprint = ""
        self._unsaved: list[AnyGolden] = []
        self._stamp: Stamp | None = None
        self._next_checkpoint = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def __enter__(self) -> Self:
        workspace(self.path.resolve().parent)
        self._lock = FileLock(self.journal.path.with_suffix(".lock"))
        try:
            self._lock.acquire(timeout=0)
        except Timeout as error:
            raise InputError(
                f"Another command is generating {self.path}. Wait for it, or name another file."
            ) from error
        try:
            append_goldens(self.path, [])  # a file that cannot be added to is refused before anything is paid for
            self._recover()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._checkpoint()
        finally:
            self._lock.release()

    def goldens(self) -> Iterable[AnyGolden]:
        return each_golden(self.path)

    def resume(self, fingerprint: str, learn: Callable[[Outcome], None]) -> list[Batch]:
        self._fingerprint = fingerprint
        planned: list[Batch] = []
        done: set[int] = set()
        for entry in (entry for entry in self.journal.entries() if entry.fingerprint == fingerprint):
            planned = entry.batches or planned
            for outcome in entry.outcomes:
                done.add(outcome.slot.number)
                # A provider's bad day says nothing about the sentence that was being asked about.
                if not (outcome.rejection and outcome.rejection.reason is Reason.NO_REPLY):
                    learn(outcome)
        return [rest for batch in planned if (rest := [slot for slot in batch if slot.number not in done])]

    def planned(self, batches: list[Batch]) -> None:
        self.journal.append(Entry(event="planned", fingerprint=self._fingerprint, batches=batches))

    def finished(self, outcomes: list[Outcome]) -> None:
        self.journal.append(Entry(event="finished", fingerprint=self._fingerprint, outcomes=outcomes))
        self._unsaved += [outcome.golden for outcome in outcomes if outcome.golden]
        if time.monotonic() >= self._next_checkpoint:
            self._checkpoint()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(
                self._next_checkpoint - time.monotonic(), self._on_timer
            )

    def _recover(self) -> None:
        """Save what a killed run had accepted. If the user has deleted the dataset, start afresh."""
        was_saved = False
        for entry in self.journal.entries():
            self._unsaved += [outcome.golden for outcome in entry.outcomes if outcome.golden]
            if entry.event == "saved":
                was_saved, self._unsaved = True, []
        if was_saved and not (self.path.exists() and self.path.stat().st_size):
            self._unsaved = []
            self.journal.path.unlink()
        self._checkpoint()

    def _on_timer(self) -> None:
        # The journal holds the work, and the next checkpoint meets the same error where it can stop the run.
        with suppress(OSError, InputError):
            self._checkpoint()

    def _checkpoint(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if not self._unsaved:
            return
        started = time.monotonic()
        self._stamp = append_goldens(self.path, self._unsaved, self._stamp)
        self.journal.append(Entry(event="saved"))
        self._unsaved = []
        self._next_checkpoint = started + max(CHECKPOINT_SECONDS, (time.monotonic() - started) / CHECKPOINT_SHARE)
