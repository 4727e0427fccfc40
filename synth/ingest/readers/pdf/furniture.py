"""Drop running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from synth.ingest.readers.pdf.page import Page, Piece, rows_of

_LINES_FROM_EDGE = 4
_MARGIN = 0.16
_PAGE_NUMBER = re.compile(r"[-–— ]*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,4})?[-–— ]*", re.I)


class Line(NamedTuple):
    page: int
    pieces: list[Piece]
    numbers: list[int]
    set_apart: bool


def drop_furniture(pages: list[Page]) -> None:
    edges = [edge for number, page in enumerate(pages) for edge in _edges(number, page)]
    alike: defaultdict[tuple[object, ...], list[Line]] = defaultdict(list)
    for edge in edges:
        for line in edge:
            alike[_wording(line)].append(line)
    repeated = {id(line) for lines in alike.values() for line in _running(lines, len(pages))}
    for edge in edges:
        for line in edge:  # from the outside in, as far as the first line of content
            is_number = line.set_apart and _PAGE_NUMBER.fullmatch(" ".join(piece.text for piece in line.pieces))
            if id(line) not in repeated and not is_number:
                break
            gone = set(map(id, line.pieces))
            pages[line.page].pieces = [piece for piece in pages[line.page].pieces if id(piece) not in gone]


def _edges(number: int, page: Page) -> Iterator[list[Line]]:
    rows = rows_of(page.pieces)
    margin = (page.bottom - page.top) * _MARGIN
    for inwards, outer in ((rows, page.top), (rows[::-1], page.bottom)):
        edge: list[Line] = []
        for row, inner in zip(inwards[:_LINES_FROM_EDGE], [*inwards[1:], None], strict=False):
            set_apart = inner is None or abs(inner[0].middle - row[0].middle) > 1.8 * row[0].size
            in_margin = not page.top + margin < row[0].middle < page.bottom - margin
            is_last = set_apart and not edge and abs(row[0].middle - outer) < 1.5 * margin
            if not (in_margin or is_last):
                break
            found = re.findall(r"\d{1,9}", " ".join(piece.text for piece in row))
            edge.append(Line(number, row, [int(digits) for digits in found], set_apart))
        yield edge


def _wording(line: Line) -> tuple[object, ...]:
    """Sorted, since facing pages swap the sides."""
    text = " ".join(piece.text for piece in line.pieces)
    return round(line.pieces[0].size), *sorted(re.findall(r"[^\W\d]+", text))


def _running(lines: list[Line], page_count: int) -> list[Line]:
    running = [
        line
        for at, line in enumerate(lines)
        if any(_same_but_for_page(line, other) for other in lines[max(0, at - 2) : at + 3] if other.page != line.page)
    ]
    if len(running) < min(3, max(2, page_count / 2)):
        return []
    # A table's header is repeated too, and its first showing is content.
    return (
        running[1:] if len(running[0].pieces) > 1 and not running[0].set_apart and not running[0].numbers else running
    )


def _same_but_for_page(line: Line, other: Line) -> bool:
    """Rows of a table also look alike from page to page, but their numbers do not count the pages."""
    if abs(line.pieces[0].middle - other.pieces[0].middle) > line.pieces[0].size or abs(line.page - other.page) > 4:
        return False
    distance = other.page - line.page
    unexplained = sum(n not in other.numbers and n + distance not in other.numbers for n in line.numbers)
    return len(line.numbers) == len(other.numbers) and unexplained <= (line.set_apart and len(line.numbers) > 7)
