"""A large run's findings, kept in a temporary file, since they are over half of all that it would hold in memory."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from synth_eval.results import Finding


class Shelf:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  (lives as long as any findings on it)
        weakref.finalize(self, self._file.close)

    def put(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        if not findings:
            return ()
        offset = self._file.seek(0, os.SEEK_END)
        pickle.dump([(each.place, each.text, each.label, each.credit) for each in findings], self._file)
        return _Shelved(self, offset)

    def get(self, offset: int) -> list[Finding]:
        self._file.seek(offset)
        return [Finding(*fields) for fields in pickle.load(self._file)]


class _Shelved(Sequence[Finding]):
    __slots__ = ("_offset", "_shelf")

    def __init__(self, shelf: Shelf, offset: int) -> None:
        self._shelf, self._offset = shelf, offset

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._shelf.get(self._offset))

    def __getitem__(self, place: Any) -> Any:
        return self._shelf.get(self._offset)[place]

    def __len__(self) -> int:
        return len(self._shelf.get(self._offset))
