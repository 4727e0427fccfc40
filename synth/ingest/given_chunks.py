"""A retriever's own chunks. Each is a document named by its id, and is not split again."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from synth.errors import InputError
from synth.ingest import limits
from synth.ingest.builder import UnreadableError
from synth.ingest.readers.csv import rows
from synth.ingest.readers.text import decode
from synth.ingest.records import Record, is_json_lines, json_records, plain_key, under_header
from synth.model.document import Document, GivenChunk, Skipped


def read_given_chunks(path: Path) -> Iterator[Document | Skipped]:
    places: dict[str, str] = {}
    for place, record, *_ in _records(path):
        try:
            chunk = GivenChunk.model_validate({plain_key(name): value for name, value in record.items()})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{place}: {first['loc'][0]}: {first['msg']}. Each chunk needs an id and a text."
            ) from error
        if places.setdefault(chunk.id, place) != place:
            raise InputError(f"{place}: the id '{chunk.id}' is also at {places[chunk.id]}. Ids must differ.")
        if chunk.text.strip():
            yield Document(source=chunk.id, text=chunk.text, title=chunk.title or None)
        else:
            yield Skipped(source=chunk.id, skipped="no-text", message="it holds no text")


def _records(path: Path) -> Iterable[Record]:
    if not path.is_file():
        raise InputError(f"The chunks file {path} does not exist.")
    is_json = is_json_lines(path) or path.suffix.lower() == ".json"
    if not is_json and path.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"A chunks file must be .jsonl, .json, .csv or .tsv, and {path} is not.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise InputError(f"{path} is over the limit of {limits.megabytes(limits.FILE_BYTES)}. Leave out its vectors.")
    try:
        text = decode(path.read_bytes())
        return json_records(path, text) if is_json else _csv_records(path, text)
    except (UnreadableError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error


def _csv_records(path: Path, text: str) -> list[Record]:
    if (records := under_header(str(path), rows(text), _is_header)) is None:
        raise InputError(f"{path} has no header row with the columns id and text.")
    return records


def _is_header(row: Sequence[str]) -> bool:
    names = [plain_key(cell) for cell in row if cell.strip()]
    return len(names) > 1 and any(name.strip("_").endswith("id") for name in names)
