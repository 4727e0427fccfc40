"""The append-only record of work on a dataset, kept beside it. A crash costs at most the line being written."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from synth.model.journal import Entry


def beside(dataset: Path, extension: str) -> Path:
    dataset = dataset.resolve()
    return dataset.parent / ".synth" / f"{dataset.name}.{extension}"


def append_line(file: BinaryIO, line: bytes) -> None:
    file.seek(max(0, file.tell() - 1))
    after_cut_line = file.read(1) not in (b"", b"\n")
    file.write(b"\n" * after_cut_line + line + b"\n")


class Journal:
    def __init__(self, dataset: Path) -> None:
        self.path = beside(dataset, "journal")

    def entries(self) -> Iterator[Entry]:
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            for line in file:
                with suppress(ValidationError):  # a line cut short by a crash
                    yield Entry.model_validate_json(line)

    def append(self, entry: Entry) -> None:
        with self.path.open("a+b") as file:
            append_line(file, entry.model_dump_json(exclude_none=True).encode())
