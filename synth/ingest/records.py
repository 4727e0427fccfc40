"""The objects in a JSON or JSON Lines file, each with its place for an error message."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synth.errors import InputError

Record = tuple[str, dict[str, Any]]


def is_json_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def json_records(path: Path, text: str) -> Iterator[Record]:
    if is_json_lines(path):
        lines = ((f"{path}, line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
        found = ((place, _parse(line, place)) for place, line in lines)
    else:
        array = _parse(text, str(path)) if text.strip() else []
        if not isinstance(array, list):
            raise InputError(f"{path} must hold one JSON array of objects.")
        found = ((f"{path}, entry {number}", record) for number, record in enumerate(array, 1))
    for place, record in found:
        if not isinstance(record, dict):
            raise InputError(f"{place}: this must be a JSON object.")
        yield place, record


def _parse(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON ({error}).") from error
