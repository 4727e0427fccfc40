"""Goldens as the bytes of a file, in the format that its name gives."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from synth.dataset.formats import cells
from synth.dataset.spellings import AS_USUAL, Notice, Spelling, golden_from
from synth.errors import InputError
from synth.ingest import limits
from synth.ingest.builder import UnreadableError
from synth.ingest.records import Record, json_records, plain_key, under_header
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


def sheet_rows(path: Path, data: bytes, spelling: Spelling) -> list[Record]:
    def is_header(row: Sequence[str]) -> bool:
        return cells.is_header(row) or any(plain_key(cell) in map(plain_key, spelling.keys) for cell in row)

    try:
        sheets = _module(format_of(path)).read(data)
    except (UnreadableError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    found = {
        name: rows for name, table in sheets.items() if (rows := under_header(str(path), table, is_header)) is not None
    }
    if len(found) > 1:
        raise InputError(
            f"{path} has goldens on several sheets ({', '.join(found)}). Put them on one, or hide the others."
        )
    if not found and any(cell.strip() for table in sheets.values() for row in table for cell in row):
        raise InputError(f"{path} has no header row with a column called input (or scenario, for conversations).")
    return [row._replace(fields=cells.tidied(spelling.named(row.fields))) for rows in found.values() for row in rows]


class Content:
    """What a file holds. Written back, the goldens that were left alone keep their text, and YAML its comments."""

    def __init__(
        self, path: Path, data: bytes = b"", notice: Notice = lambda _: None, spelling: Spelling = AS_USUAL
    ) -> None:
        self.path = path
        self.format = format_of(path)
        records = self._records(data, spelling)
        self.goldens = [golden_from(spelling.split(record.fields), record.place, notice) for record in records]
        # By identity: a golden that changes is replaced by a copy.
        self._as_read = {
            id(golden): record if self.format == "json" else record._replace(fields={})
            for golden, record in zip(self.goldens, records, strict=True)
        }
        self._stand_ins: list[AnyGolden] = []

    def place(self, golden: AnyGolden) -> str:
        return self._as_read[id(golden)].place

    def stands_for(self, copy: AnyGolden, original: AnyGolden) -> None:
        """Write `copy` as `original` was read."""
        self._stand_ins.append(copy)
        self._as_read[id(copy)] = self._as_read[id(original)]

    def encode(self, goldens: Sequence[AnyGolden]) -> bytes:
        if self.format in SHEETS:
            sheet: bytes = _module(self.format).write(cells.table(goldens))
            return sheet
        read = [(golden, self._as_read.get(id(golden))) for golden in goldens]
        if self.format == "json":
            return utf8(json_array([was.fields if was else golden.model_dump(mode="json") for golden, was in read]))
        entry = json_line if self.format == "jsonl" else _module("yaml").item
        originals = [*self.goldens, *self._stand_ins]
        leads = {golden.id: lead for golden in originals if golden.id and (lead := self._as_read[id(golden)].lead)}
        parts = (
            was.lead + was.text
            if was and was.text
            else leads.get(golden.id or "", "") + entry(golden.model_dump(mode="json"))
            for golden, was in read
        )
        return b"".join(map(utf8, parts)) or (b"[]\n" if self.format == "yaml" else b"")

    def _records(self, data: bytes, spelling: Spelling) -> list[Record]:
        if not data:
            return []
        if self.format in SHEETS:
            return [
                Record(place, cells.fields_of(row, place, ours=cells.STAMP in row))
                for place, row, *_ in sheet_rows(self.path, data, spelling)
            ]
        try:
            text = data.decode(json.detect_encoding(data))
        except UnicodeDecodeError as error:
            raise InputError(f"{self.path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
        records = (_module("yaml").read if self.format == "yaml" else json_records)(self.path, text)
        return [
            record._replace(fields=spelling.named(record.fields)) if spelling.keys else record for record in records
        ]


def _module(name: str) -> Any:
    return import_module(f"synth.dataset.formats.{name}")
