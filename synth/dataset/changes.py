"""Review actions that the dataset file does not hold yet, kept beside it, and the lock that its writers share."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synth.dataset.content import json_line, utf8
from synth.dataset.journal import append_line, beside
from synth.dataset.spellings import golden_from
from synth.dataset.workspace import workspace
from synth.ingest.records import parse_json
from synth.model.golden import AnyGolden
from synth.model.journal import Action, Change

if TYPE_CHECKING:
    from filelock import BaseFileLock


def write_lock(dataset: Path, purpose: str = "writing") -> "BaseFileLock":
    """Held while a file is read and replaced, so that no writer undoes another."""
    from filelock import FileLock

    workspace(dataset.resolve().parent)
    return FileLock(beside(dataset, purpose))


def change_between(key: str, before: AnyGolden | None, after: AnyGolden | None) -> Change:
    if after is None:
        return Change(id=key, event="removed")
    new = after.model_dump(mode="json")
    if before is None:
        return Change(id=key, event="added", fields=new)
    old = before.model_dump(mode="json")
    return Change(
        id=key, event="edited", fields={name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
    )


class Changes:
    def __init__(self, dataset: Path) -> None:
        self.path = beside(dataset, "changes")

    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0

    def since(self, offset: int) -> bytes:
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            file.seek(offset)
            return file.read()
        return b""

    def append(self, changes: Sequence[Change]) -> None:
        """As one line, so that a crash keeps all of an action or none."""
        with self.path.open("a+b") as file:
            append_line(file, utf8(json_line(Action(changes=list(changes)).model_dump()).rstrip("\n")))
            file.flush()
            os.fsync(file.fileno())

    def replay(self, lines: bytes, goldens: dict[str, AnyGolden]) -> None:
        """Doing so twice changes nothing more, and fields that were edited by hand meanwhile are kept."""
        for line in lines.splitlines():
            changes = []
            with suppress(ValueError):  # a line cut short by a crash
                changes = Action.model_validate(parse_json(line.decode(), "")).changes
            for change in changes:
                if change.event == "removed":
                    goldens.pop(change.id, None)
                elif (golden := goldens.get(change.id)) or change.event == "added":
                    fields = (golden.model_dump(mode="json") if golden else {}) | change.fields
                    goldens[change.id] = golden_from(fields, str(self.path), lambda _: None)
