"""What the exports share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from synth.dataset.content import json_array, json_line, utf8
from synth.dataset.files import write_atomically
from synth.dataset.formats import csv, yaml
from synth.dataset.spellings import Notice
from synth.errors import InputError
from synth.model.golden import AnyGolden, Golden

Fields = dict[str, Any]


def check_extension(path: Path, tool: str, *extensions: str) -> None:
    if path.suffix.lower() not in extensions:
        raise InputError(f"A file for {tool} must end in {' or '.join(extensions)}, and {path} does not.")


def single_turn(goldens: Sequence[AnyGolden], tool: str, notice: Notice) -> list[Golden]:
    found = [golden for golden in goldens if isinstance(golden, Golden)]
    if not found:
        raise InputError(f"These goldens are all conversations, which the export for {tool} cannot hold.")
    if len(found) < len(goldens):
        notice(f"Left out the conversations ({len(goldens) - len(found):,}), which the export for {tool} cannot hold.")
    return found


def write_records(path: Path, records: list[Fields], notice: Notice, cell: Callable[[Any], str] = str) -> int:
    extension = path.suffix.lower()
    if extension == ".csv":
        header = list(dict.fromkeys(name for record in records for name in record))
        rows = [["" if record.get(name) is None else cell(record[name]) for name in header] for record in records]
        if guarded := sum(csv.looks_like_formula(text) for row in rows for text in row):
            notice(
                f"Cells that a spreadsheet would run ({guarded:,}) now begin with an apostrophe. JSON keeps them exact."
            )
        write_atomically(path, csv.write([header, *rows], "utf-8"))
    elif extension == ".json":
        write_atomically(path, utf8(json_array(records)))
    else:
        write_atomically(path, utf8("".join(map(json_line if extension == ".jsonl" else yaml.item, records))))
    return len(records)
