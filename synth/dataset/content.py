"""Goldens as the bytes of a file, in the format that its name gives."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from synth.dataset.identity import ids_of
from synth.dataset.spellings import AS_USUAL, Notice, Spelling, golden_from
from synth.errors import InputError
from synth.ingest import limits
from synth.ingest.records import Record, json_records
from synth.model.golden import AnyGolden

FORMATS = {".jsonl": "jsonl", ".json": "json", ".yaml": "yaml", ".yml": "yaml", ".csv": "csv", ".xlsx": "xlsx"}
SHEETS = ("csv", "xlsx")


def format_of(path: Path) -> str:
    if not (name := FORMATS.get(path.suffix.lower())):
        raise InputError(f"A dataset's name must end in .jsonl, .json, .yaml, .csv or .xlsx, and {path} does not.")
    return name


def check_size(path: Path, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{path} is over the limit of {limits.megabytes(limits.FILE_BYTES)}. Split it.")


def json_line(fields: Any) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"


def json_array(records: Sequence[Any]) -> str:
    return json.dumps(records, ensure_ascii=False, indent=2) + "\n"


def utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and keeps them, where looking for garbage takes as long as the work."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Content:
    """What a file holds. Written back, the goldens that were left alone keep their text, and YAML its comments."""

    @collector_paused()
    def __init__(
        self, path: Path, data: bytes = b"", notice: Notice = lambda _: None, spelling: Spelling = AS_USUAL
    ) -> None:
        self.path = path
        self.format = format_of(path)
        self.other_sheets: list[str] = []
        self._title: list[list[str]] = []
        records = self._records(data, spelling)
        self._opening = records[0].lead if records else ""
        records[:1] = [record._replace(lead="") for record in records[:1]]
        self.goldens = [golden_from(spelling.split(record.fields), record.place, notice) for record in records]
        # By identity: a golden that changes is replaced by a copy.
        self._as_read = {
            id(golden): record if self.format == "json" else record._replace(fields={})
            for golden, record in zip(self.goldens, records, strict=True)
        }
        self._identified: list[dict[str, AnyGolden]] = []  # kept alive, or a copy could take the address of one

    def by_id(self) -> dict[str, AnyGolden]:
        """In file order. An id that is given here reaches the file when its golden first changes."""
        found: dict[str, AnyGolden] = {}
        for key, golden in zip(ids_of(self.goldens), self.goldens, strict=True):
            record = self._as_read[id(golden)]
            if key in found:
                first = self._as_read[id(found[key])].place
                raise InputError(f"{record.place}: the id '{key}' is also at {first}. Delete it from one of them.")
            found[key] = golden if golden.id else golden.model_copy(update={"id": key})
            self._as_read[id(found[key])] = record
        self._identified.append(dict(found))
        return found

    def encode(self, goldens: Sequence[AnyGolden]) -> bytes:
        if self.format in SHEETS:
            from synth.dataset.formats import sheet

            return sheet.write(self.path, goldens, self._title)
        read = [(golden, self._as_read.get(id(golden))) for golden in goldens]
        if self.format == "json":
            return utf8(json_array([was.fields if was else golden.model_dump(mode="json") for golden, was in read]))
        entry = json_line if self.format == "jsonl" else _yaml().item
        originals = (pair for found in self._identified for pair in found.items())
        leads = {key: lead for key, golden in originals if (lead := self._as_read[id(golden)].lead)}
        parts = (
            was.lead + was.text
            if was and was.text
            else leads.get(golden.id or "", "") + entry(golden.model_dump(mode="json"))
            for golden, was in read
        )
        return utf8(self._opening) + (b"".join(map(utf8, parts)) or (b"[]\n" if self.format == "yaml" else b""))

    def _records(self, data: bytes, spelling: Spelling) -> list[Record]:
        if not data:
            return []
        if self.format in SHEETS:
            from synth.dataset.formats import cells, sheet

            found = sheet.read(self.path, data, spelling)
            self._title, self.other_sheets = found.title, found.others
            return [
                Record(place, cells.fields_of(row, place, ours=cells.STAMP in row)) for place, row, *_ in found.rows
            ]
        try:
            text = data.decode(json.detect_encoding(data))
        except UnicodeDecodeError as error:
            raise InputError(f"{self.path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
        records = (_yaml().read if self.format == "yaml" else json_records)(self.path, text)
        return [
            record._replace(fields=spelling.named(record.fields)) if spelling.keys else record for record in records
        ]


def _yaml() -> Any:
    return import_module("synth.dataset.formats.yaml")
