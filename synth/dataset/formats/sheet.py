"""Find the table of goldens in a CSV file or a workbook, however it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from synth.dataset.formats import cells, csv, xlsx
from synth.dataset.spellings import Spelling
from synth.errors import InputError
from synth.ingest.builder import UnreadableError
from synth.ingest.records import Record, plain_key, under_header
from synth.model.golden import AnyGolden


@dataclass
class Sheet:
    rows: list[Record] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)
    """The rows above the header."""
    others: list[str] = field(default_factory=list)
    """The workbook's other sheets that hold something."""


def read(path: Path, data: bytes, spelling: Spelling) -> Sheet:
    def is_header(row: Sequence[str]) -> bool:
        return cells.is_header(row) or any(plain_key(cell) in map(plain_key, spelling.keys) for cell in row)

    if not data:
        return Sheet()
    try:
        tables, hidden = xlsx.read(data) if _is_workbook(path) else ({"": csv.read(data, is_header)}, [])
    except (UnreadableError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    filled = _filled(tables)
    found = [name for name, table in filled.items() if any(map(is_header, table))]
    if len(found) > 1:
        raise InputError(
            f"{path} has goldens on several sheets ({', '.join(found)}). Put them on one, or hide the others."
        )
    if not found and filled:
        raise InputError(f"{path} has no header row with a column called input (or scenario, for conversations).")
    table = filled.pop(found[0]) if found else []
    rows = under_header(str(path), table, is_header) or []
    return Sheet(
        [row._replace(fields=cells.tidied(spelling.named(row.fields))) for row in rows],
        list(takewhile(lambda row: not is_header(row), table)),
        [*filled, *hidden],
    )


def beside_the_goldens(workbook: bytes) -> list[str]:
    """The sheets that writing a dataset over it would lose, whether or not its goldens can be read."""
    try:
        tables, hidden = xlsx.read(workbook)
    except UnreadableError:
        return []
    filled = _filled(tables)
    ours = next((name for name, table in filled.items() if any(map(cells.is_header, table))), next(iter(filled), ""))
    return [name for name in [*filled, *hidden] if name != ours]


def write(path: Path, goldens: Sequence[AnyGolden], title: list[list[str]]) -> bytes:
    table = cells.table(goldens)
    return xlsx.write(table, title) if _is_workbook(path) else csv.write([*title, *table])


def _filled(tables: dict[str, list[list[str]]]) -> dict[str, list[list[str]]]:
    return {name: table for name, table in tables.items() if any(cell.strip() for row in table for cell in row)}


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"
