"""Read a dataset file, and add to it without touching what is there."""

import json
import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from synth.errors import InputError
from synth.ingest.records import is_json_lines, json_records
from synth.model.golden import FORMAT, Golden

EXTENSIONS = (".jsonl", ".json")


def check_name(path: Path) -> None:
    if path.suffix.lower() not in EXTENSIONS:
        raise InputError(f"A dataset's name must end in {' or '.join(EXTENSIONS)}, and {path} does not.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the dataset.")


def load_goldens(path: Path) -> list[Golden]:
    """A file that does not exist yet holds none."""
    return [_golden(record, place) for place, record in json_records(path, _read(path))]


def append_goldens(path: Path, goldens: Sequence[Golden]) -> None:
    """Add those whose ids are new. The file is read afresh, so edits made during a run survive."""
    text = _read(path)
    records = [record for _, record in json_records(path, text)]
    known = {str(record.get("id")) for record in records}
    new = [golden.model_dump(mode="json") for golden in goldens if golden.id not in known]
    if not new:
        return
    if is_json_lines(path):
        gap = "\n" if text and not text.endswith("\n") else ""
        text += gap + "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in new)
    else:
        text = json.dumps(records + new, ensure_ascii=False, indent=2) + "\n"
    write_atomically(path, text.encode(errors="backslashreplace"))


def write_atomically(path: Path, content: bytes) -> None:
    target = path.resolve()  # through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error


def _golden(record: dict[str, Any], place: str) -> Golden:
    if isinstance(version := record.get("format"), int) and version > FORMAT:
        raise InputError(f"{place}: format {version} is newer than this Synth reads ({FORMAT}). Upgrade Synth.")
    try:
        return Golden.model_validate({key: value for key, value in record.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
