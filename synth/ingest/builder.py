"""Readers say what they find, and this lays it out as one plain text, alike for every format."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from synth.ingest import limits
from synth.model.document import Document, Section, SkipReason, Table

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\ufeff\ud800-\udfff]")


class UnreadableError(Exception):
    def __init__(self, reason: SkipReason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def _cleaned(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    return [cells for row in rows if any(cells := [one_line(cell) for cell in row])]


def _line(row: Sequence[str]) -> str:
    return f"| {' | '.join(row)} |"


def _is_two_row_header(top: list[str], below: list[str]) -> bool:
    """A label that spans columns, with their names under it."""
    spans = any(label and label == following for label, following in pairwise(top))
    return (
        spans and len(top) == len(below) and all(re.search(r"[^\W\d]|^(?:19|20)\d\d$", name) for name in below if name)
    )


class Builder:
    def __init__(self) -> None:
        self.title: str | None = None
        self.notices: list[str] = []
        self._parts: list[str] = []
        self._length = 0
        self._in_list = False
        self._path: list[tuple[int, str]] = []
        self._sections: list[Section] = []
        self._tables: list[Table] = []
        self._code: list[tuple[int, int]] = []
        self._links: list[tuple[int, int]] = []
        self._page_starts: list[int] = []

    def heading(self, text: str, level: int) -> None:
        if not (text := one_line(text)):
            return
        follows_heading = bool(self._sections) and self._sections[-1].body == self._length
        start = self._append(text)
        if follows_heading:
            start = self._sections.pop().start
        self._path = [*(entry for entry in self._path if entry[0] < level), (level, text)]
        self._sections.append(Section(start, self._length, " > ".join(name for _, name in self._path)))

    def untitled_section(self) -> None:
        """What follows is under no heading."""
        self._path = []
        self._sections.append(Section(self._length, self._length, None))

    def paragraph(self, text: str) -> None:
        """Line breaks inside it are kept."""
        self._append("\n".join(filter(None, map(one_line, text.split("\n")))))

    def item(self, text: str, marker: str = "-", depth: int = 0) -> None:
        if text := one_line(text):
            self._append(f"{'  ' * depth}{marker} {text}", in_list=True)

    def verbatim(self, text: str) -> None:
        self._append(_INVISIBLE.sub("", text).strip("\n").rstrip())

    def code(self, text: str) -> None:
        if one_line(text):
            self.verbatim(text)
            self._code.append(self._last_written())

    def mark_as_link(self) -> None:
        """What was last written is nothing but a link."""
        self._links.append(self._last_written())

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        """The first row is the header, unless it is one cell across the table. Empty rows are dropped."""
        grid = _cleaned(rows)
        if len(grid) > 2 and len(grid[0]) > 1 and len(set(grid[0])) == 1:
            self.paragraph(grid.pop(0)[0])
        if len(grid) > 2 and _is_two_row_header(grid[0], grid[1]):
            grid[:2] = [[": ".join(dict.fromkeys(filter(None, pair))) for pair in zip(*grid[:2], strict=True)]]
        if grid:
            start = self._append("\n".join(map(_line, grid)))
            self._tables.append(Table(start, self._length, _line(grid[0])))

    def new_page(self) -> None:
        self._page_starts.append(self._length)

    def run_on(self, text: str, joint: str) -> None:
        """More of the last paragraph, as after a page break."""
        self._append(one_line(text), gap=joint)

    def more_rows(self, rows: Iterable[Sequence[str]]) -> None:
        """More of the last table, as after a page break. A repeat of its header is dropped."""
        table = self._tables.pop()
        self._append("\n".join(line for line in map(_line, _cleaned(rows)) if line != table.header), gap="\n")
        self._tables.append(Table(table.start, self._length, table.header))

    def document(self, source: str) -> Document:
        return Document(
            source=source,
            text="".join(self._parts),
            title=one_line(self.title or "") or None,
            sections=self._sections,
            tables=self._tables,
            code=self._code,
            links=self._links,
            page_starts=self._page_starts,
            notices=self.notices,
        )

    def _last_written(self) -> tuple[int, int]:
        return self._length - len(self._parts[-1]), self._length

    def _append(self, text: str, *, in_list: bool = False, gap: str | None = None) -> int:
        if not text.strip():
            return self._length
        if gap is None:
            gap = "" if not self._parts else "\n" if in_list and self._in_list else "\n\n"
            self._in_list = in_list
        self._parts += [gap, text]
        self._length += len(gap) + len(text)
        if self._length > limits.TEXT_CHARACTERS:
            raise UnreadableError("too-large", f"it holds more than {limits.TEXT_CHARACTERS:,} characters of text")
        return self._length - len(text)
