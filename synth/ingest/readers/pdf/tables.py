"""Find a table among rows of pieces, by the gaps that run down it."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from synth.ingest.readers.pdf.page import LINE_END_HYPHEN, Piece, right_to_left

Row = list[Piece]
Column = tuple[float, float]

# In line heights.
_FARTHEST_ROW = 3.2


@dataclass
class Grid:
    rows: list[list[str]]


def table_from(rows: list[Row], start: int) -> tuple[Grid, int] | None:
    """The table that begins at this row, if one does, and the row after it."""
    if len(rows[start]) < 2:
        return None
    end = _end(rows, start)
    spread = [row for row in rows[start:end] if len(row) > 1]
    if not any(_line_up(*pair) for pair in pairwise(spread)) or len(columns := _columns(spread)) < 2:
        return None
    grid = _with_headers_in_place(_cells(rows[start:end], columns))
    if right_to_left(piece for row in spread for piece in row):
        grid = [row[::-1] for row in grid]
    return Grid(grid), end


def _line_up(row: Row, below: Row) -> bool:
    """Justified prose has wide gaps too, but only its outer edges line up."""

    def marks(pieces: Row) -> list[tuple[int, float]]:
        lefts = [(0, piece.left) for piece in pieces[1:]]
        rights = [
            (1, piece.right)
            for piece in pieces
            if piece is not pieces[-1] or (not piece.text[-1].isalpha() and len(piece.text) < 15)
        ]
        return lefts + rights + [(2, (piece.left + piece.right) / 2) for piece in pieces[1:]]

    return any(
        kind == other_kind and abs(x - other) < 1 for kind, x in marks(row) for other_kind, other in marks(below)
    )


def _with_headers_in_place(grid: list[list[str]]) -> list[list[str]]:
    """A header set left above numbers set right looks like a column of its own."""
    body = 2 if len(grid) > 3 else 1  # a header may take two lines
    columns: list[tuple[str, ...]] = []
    for column in zip(*grid, strict=True):
        last = columns[-1] if columns else None
        if (
            last
            and not any(a and b for a, b in zip(last, column, strict=True))
            and not (any(last[body:]) and any(column[body:]))
        ):
            columns[-1] = tuple(a or b for a, b in zip(last, column, strict=True))
        else:
            columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)]


def _end(rows: list[Row], start: int) -> int:
    end = start + 1
    last_spread = rows[start]
    widest_step = 0.0
    for at in range(start + 1, len(rows)):
        first, above = rows[at][0], rows[at - 1][0]
        step = first.middle - above.middle
        another_table = at > start + 3 and step > 1.5 * widest_step and len(rows[at]) not in (1, len(last_spread))
        if step > _FARTHEST_ROW * first.size or (another_table and len(rows[at - 1]) == len(rows[at - 2]) > 1):
            break
        widest_step = max(widest_step, step)
        if len(rows[at]) > 1:
            last_spread, end = rows[at], at + 1
        elif (
            sum(_overlap(first, (piece.left, piece.right)) > 0 for piece in last_spread) > 1
            or first.size > 1.15 * above.size
        ):
            break
        elif end == at and first.top - above.bottom < 0.5 * first.size and first.left > last_spread[0].right:
            end = at + 1  # the last row's cell wraps
    return end


def _overlap(piece: Piece, column: Column) -> float:
    return min(piece.right, column[1]) - max(piece.left, column[0])


def _columns(rows: list[Row]) -> list[Column]:
    """From the fullest rows that are not rare: the others have cells that span columns or run together."""
    counts = Counter(map(len, rows))
    fullest = max(count for count, times in counts.items() if times >= max(counts.values()) / 3)
    columns: list[Column] = []
    for piece in sorted((piece for row in rows if len(row) >= fullest for piece in row), key=lambda piece: piece.left):
        if columns and piece.left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(columns[-1][1], piece.right))
        else:
            columns.append((piece.left, piece.right))
    return columns


def _cells(rows: list[Row], columns: list[Column]) -> list[list[str]]:
    steps = [below[0].middle - row[0].middle for row, below in pairwise(rows)]
    usual = median([step for step, row in zip(steps, rows[1:], strict=True) if len(row) >= len(columns)] or steps)
    grid: list[list[str]] = []
    for row, step in zip(rows, [0.0, *steps], strict=True):
        cells = [""] * len(columns)
        for piece in row:
            overlaps = [_overlap(piece, column) for column in columns]
            # Text that runs over several columns belongs to the first.
            at = next((at for at, width in enumerate(overlaps) if width > piece.size), overlaps.index(max(overlaps)))
            cells[at] = f"{cells[at]} {piece.text}".strip()
        if grid and _is_wrapped(cells, step, usual, row[0].size):
            grid[-1] = [
                f"{above} {cell}".replace(LINE_END_HYPHEN + " ", "").strip()
                for above, cell in zip(grid[-1], cells, strict=True)
            ]
        else:
            grid.append(cells)
    return [[cell.replace(LINE_END_HYPHEN, "-") for cell in row] for row in grid]


def _is_wrapped(cells: list[str], step: float, usual: float, size: float) -> bool:
    """Whether this line is more of the row above."""
    if step > 1.6 * size:
        return False
    filled = [cell for cell in cells if cell]
    return step < 0.85 * usual or (
        len(filled) < len(cells) and ((not cells[0] and len(filled) == 1) or filled[0][0].islower())
    )
