"""The objects in a JSON or JSON Lines file and the rows under a header, each with its place for an error message."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from synth.errors import InputError


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]
    text: str = ""
    """As it stands in the file, in formats where that can be written back."""
    lead: str = ""
    """The comments above it."""


class Spelled(float):
    """A number that remembers how it was written, since in a text field 3.10 is not 3.1."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


@lru_cache(maxsize=1024)
def plain_key(name: str) -> str:
    """`Expected Output`, `expected-output` and `expectedOutput` are all `expected_output`."""
    return re.sub(r"[\s.-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def is_json_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def json_records(path: Path, text: str) -> Iterator[Record]:
    if not is_json_lines(path):
        array = parse_json(text, str(path)) if text.strip() else []
        if not isinstance(array, list):
            raise InputError(f"{path} must hold one JSON array of objects.")
        for number, entry in enumerate(array, 1):
            yield _record(f"{path}, entry {number}", entry)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line and not line.isspace():
            place = f"{path}, line {number}"
            yield _record(place, parse_json(line, place), line + "\n")


def _record(place: str, value: Any, text: str = "") -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{place}: this must be a JSON object.")
    return Record(place, value, text)


_DECODER = json.JSONDecoder(parse_float=Spelled)


def parse_json(text: str, place: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON ({error}).") from error


def under_header(
    name: str, table: Iterable[Sequence[str]], is_header: Callable[[Sequence[str]], bool]
) -> list[Record] | None:
    """The rows that are not empty, numbered as a spreadsheet shows them. None if no row is a header."""
    numbered = ((number, row) for number, row in enumerate(table, 1) if any(map(str.strip, row)))
    header = next(([cell.strip() for cell in row] for _, row in numbered if is_header(row)), None)
    if header is None:
        return None
    if twice := next((column for at, column in enumerate(header) if column and column in header[:at]), None):
        raise InputError(f"{name} has two columns called '{twice}'. Rename or delete one.")
    records = []
    for number, row in numbered:
        place = f"{name}, row {number}"
        if any(map(str.strip, row[len(header) :])):
            raise InputError(
                f"{place}: it has more cells than the header. Put text that holds the separator in quotes."
            )
        cells = [*row, *[""] * (len(header) - len(row))]
        if [cell.strip() for cell in cells[: len(header)]] != header:  # as where two exports were joined
            named = enumerate(zip(header, cells, strict=False), 1)
            records.append(Record(place, {key or f"column {at}": cell for at, (key, cell) in named if key or cell}))
    return records
