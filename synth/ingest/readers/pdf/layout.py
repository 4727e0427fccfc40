"""Put a page's pieces in reading order: down each column of prose, and across each row of a table."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from synth.ingest.readers.pdf.page import Piece, right_to_left, rows_of
from synth.ingest.readers.pdf.tables import Grid, Row, table_from

_GUTTERS_TO_TRY = 8
_DEEPEST = 12


@dataclass
class Lines:
    """Lines of one column, with nothing between them."""

    lines: list[Piece]


Block = Lines | Grid


def in_reading_order(pieces: list[Piece], depth: int = 0) -> list[Block]:
    rows = rows_of(pieces)
    if depth < _DEEPEST and (parts := _split_at_gutter(rows)):
        return [block for part in parts if part for block in in_reading_order(part, depth + 1)]
    blocks: list[Block] = []
    at = 0
    while at < len(rows):
        if found := table_from(rows, at):
            grid, at = found
            blocks.append(grid)
            continue
        if not blocks or not isinstance(blocks[-1], Lines):
            blocks.append(Lines([]))
        assert isinstance(blocks[-1], Lines)
        blocks[-1].lines.append(_as_one_line(rows[at]))
        at += 1
    return blocks


def _as_one_line(row: Row) -> Piece:
    text = " ".join(piece.text for piece in (reversed(row) if right_to_left(row) else row))
    return replace(max(row, key=lambda piece: piece.width), text=text, left=row[0].left, right=row[-1].right)


def _is_prose(piece: Piece) -> bool:
    return piece.width > 6 * piece.size and (piece.text.count(" ") >= 2 or not piece.text.isascii())


def _split_at_gutter(rows: list[Row]) -> list[list[Piece]] | None:
    """What is above two columns of prose, the two, and what is below them."""
    leftmost = min((row[0].left for row in rows), default=0)
    edges = Counter(int(p.left) for row in rows for p in row if _is_prose(p) and p.left > leftmost + 6 * p.size)
    best: list[list[Piece]] | None = None
    for edge, _ in edges.most_common(_GUTTERS_TO_TRY):
        gutter, start = edge - 3, 0
        for crossed, group in groupby(rows, key=lambda row: any(p.left < gutter < p.right for p in row)):
            end = start + len(list(group))
            if not crossed:
                left = [piece for row in rows[start:end] for piece in row if piece.right <= gutter]
                right = [piece for row in rows[start:end] for piece in row if piece.right > gutter]
                if (not best or len(left + right) > len(best[1] + best[2])) and _are_columns(left, right):
                    sides = [right, left] if right_to_left(left + right) else [left, right]
                    above, below = ([piece for row in part for piece in row] for part in (rows[:start], rows[end:]))
                    best = [above, *sides, below]
            start = end
    return best


def _are_columns(left: list[Piece], right: list[Piece]) -> bool:
    """Cells of a table also stand side by side, but they are short, and ragged where prose fills its column."""
    if not left or not right:
        return False
    in_file_order = sorted([(piece.order, 0) for piece in left] + [(piece.order, 1) for piece in right])
    stored_apart = sum(one[1] != other[1] for one, other in pairwise(in_file_order)) <= max(2, len(in_file_order) / 15)
    shares = [sum(p.width for p in side if _is_prose(p)) / (sum(p.width for p in side) or 1) for side in (left, right)]
    if stored_apart:
        return (
            len(left + right) > 3
            and max(map(_flows, (left, right)))
            and (min(shares) > 0.6 or min(map(_flows, (left, right))))
        )
    return min(shares) > 0.8 and _flows(left) and _flows(right) and not _start_together(left, right)


def _flows(side: list[Piece]) -> bool:
    """Whether a good part of its lines run on into the next, as wrapped text does."""
    lines = sorted(filter(_is_prose, side), key=lambda piece: (round(piece.left / 60), piece.top))
    unfinished = sum(
        0 < below.top - line.top < 2.2 * line.size
        and line.width > 0.75 * below.width
        and _runs_on(line.text, below.text)
        for line, below in pairwise(lines)
    )
    return unfinished >= max(2, len(lines) / 4)


def _runs_on(line: str, following: str) -> bool:
    return following[0].islower() or (following[0].isalpha() and not following[0].isupper() and line[-1] not in ".。")


def _start_together(left: list[Piece], right: list[Piece]) -> bool:
    """Whether the paragraphs on both sides begin level with each other, which makes them rows."""

    def starts(side: list[Piece]) -> set[int]:
        firsts = [row[0] for row in rows_of(side)]
        return {round(line.top) for above, line in pairwise(firsts) if line.top - above.bottom > 0.6 * line.size}

    one, other = starts(left), starts(right)
    return len(one & other) >= max(2, 0.7 * max(len(one), len(other)))
