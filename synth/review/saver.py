"""Move review actions from the journal into the dataset file, soon after each, without holding the page up."""

import threading
import time
from typing import Self

from synth.dataset.spellings import Notice
from synth.dataset.working_file import WorkingFile
from synth.errors import InputError

SHORTEST_PAUSE = 0.2
# A large file is saved less often, so that saving never takes more than this share of the time.
SAVING_SHARE = 0.1


class Saver:
    def __init__(self, file: WorkingFile, notice: Notice) -> None:
        self._file = file
        self._notice = notice
        self._wanted = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self.soon()  # a killed review may have left some
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._wanted.set()
        self._thread.join()
        self._file.save()

    def soon(self) -> None:
        self._wanted.set()

    def _run(self) -> None:
        while self._wanted.wait() and not self._closing.is_set():
            self._wanted.clear()
            started = time.monotonic()
            try:
                self._file.save()
            except (OSError, InputError) as error:
                self._notice(
                    f"Could not write {self._file.path} ({error}). The actions are kept in .synth/ until it can."
                )
            if self._closing.wait(max(SHORTEST_PAUSE, (time.monotonic() - started) / SAVING_SHARE)):
                return
