"""A grid of cells as people lay it out: perhaps a title, then a header and rows, perhaps more than once."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from synth.ingest.builder import Builder


def write_grid(rows: Iterable[Sequence[str]], out: Builder) -> None:
    tables: list[list[Sequence[str]]] = [[]]
    for filled, group in groupby(rows, key=lambda row: _filled(row) > 0):
        block = list(group)
        if filled and tables[-1] and _starts_new_table(block, tables[-1]):
            tables.append([])
        if filled:
            tables[-1] += block
    for table in filter(None, tables):
        _write_table(table, out)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_label(row: Sequence[str]) -> bool:
    return len({cell.strip() for cell in row} - {""}) == 1


def _starts_new_table(block: list[Sequence[str]], before: list[Sequence[str]]) -> bool:
    """An empty row alone means nothing. After it, a title or words where the rows above had numbers do."""
    if len(block) < 2 or all(map(_is_label, before)):
        return False

    def has_digits(row: Sequence[str]) -> bool:
        return any(letter.isdigit() for cell in row for letter in cell)

    titled = _is_label(block[0]) and len(block) > 2
    return not has_digits(block[titled]) and has_digits(before[-1]) and has_digits(block[titled + 1])


def _write_table(rows: list[Sequence[str]], out: Builder) -> None:
    widest = max(map(_filled, rows))
    header = next((at for at, row in enumerate(rows) if _filled(row) > widest / 2 and not _is_label(row)), 0)
    for row in rows[:header]:
        out.paragraph(" ".join(dict.fromkeys(row)))
    used = sorted({column for row in rows[header:] for column, cell in enumerate(row) if cell.strip()})
    out.table([row[column] if column < len(row) else "" for column in used] for row in rows[header:])
