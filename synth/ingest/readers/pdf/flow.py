"""Join lines into headings, paragraphs and list items, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from synth.ingest.builder import Builder
from synth.ingest.readers.pdf.layout import Block, Lines
from synth.ingest.readers.pdf.page import LINE_END_HYPHEN, MARKER, Piece, right_to_left

_FINISHED = re.compile(r"[.!?:。！？؟][\"'”’)\]]?$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_HYPHENS = ("-", "\u00ad", "\u2010", LINE_END_HYPHEN)
_HEADING_SIZE = 1.15
_LONGEST_HEADING = 120


@dataclass
class _Paragraph:
    lines: list[Piece]
    opens_block: bool


def write_pages(pages: list[list[Block]], bookmarks: Mapping[str, int], out: Builder) -> None:
    writer = _Writer(
        [line for page in pages for block in page if isinstance(block, Lines) for line in block.lines], bookmarks, out
    )
    for page in pages:
        out.new_page()
        for place, block in enumerate(page):
            if isinstance(block, Lines):
                for paragraph in writer.paragraphs(block.lines):
                    writer.write(paragraph)
            else:
                writer.write_table(block.rows, opens_page=place == 0)
    writer.finish()


class _Writer:
    def __init__(self, lines: list[Piece], bookmarks: Mapping[str, int], out: Builder) -> None:
        self.out = out
        self.bookmarks = {_key(title): level for title, level in bookmarks.items() if _key(title)}
        self.vocabulary = set(_WORD.findall(" ".join(_whole_words(lines)).lower()))
        halves = (
            (_WORD.findall(line.text[:-1])[-1:], _WORD.findall(below.text)[:1])
            for line, below in pairwise(lines)
            if line.text.endswith(_HYPHENS)
        )
        self.splits_words = any(
            head and tail and (head[0] + tail[0]).lower() in self.vocabulary for head, tail in halves
        )
        """Word processors mostly break a line only at a hyphen that was there already."""
        sizes: Counter[int] = Counter()
        for line in lines:
            sizes[round(line.size)] += len(line.text)
        self.body_size = max(sizes, key=sizes.__getitem__, default=0)
        self.heading_sizes = sorted((size for size in sizes if size > _HEADING_SIZE * self.body_size), reverse=True)
        self.open_text = ""
        """The paragraph just written, if the next column or page may go on with it."""
        self.open_table_width = 0

    def paragraphs(self, lines: list[Piece]) -> Iterator[_Paragraph]:
        steps = sorted(below.top - line.top for line, below in pairwise(lines))
        leading = min(steps[len(steps) // 4], 2.2 * self.body_size) if len(steps) > 3 else 1.3 * self.body_size
        column = (min(line.left for line in lines), max(line.right for line in lines))
        current = _Paragraph([lines[0]], opens_block=True)
        for line, below in pairwise(lines):
            if self._breaks(line, below, leading, column):
                yield current
                current = _Paragraph([], opens_block=False)
            current.lines.append(below)
        yield current

    def _breaks(self, line: Piece, below: Piece, leading: float, column: tuple[float, float]) -> bool:
        step = below.top - line.top
        if line.text.endswith(LINE_END_HYPHEN):
            return False
        if step > max(1.3 * leading, 1.45 * line.size) or _key(line.text) in self.bookmarks:
            return True
        if below.text[0].islower() and not _marker(below.text):
            return False
        if max(line.size, below.size) > _HEADING_SIZE * min(line.size, below.size):
            return True
        room = line.left - column[0] if right_to_left([line]) else column[1] - line.right
        next_word = (
            below.width * (1 if _UNSPACED.match(below.text) else len(below.text.split(" ")[0])) / len(below.text)
        )
        stops_short = room > next_word + 2 * line.size
        finished = bool(_FINISHED.search(line.text))
        if marker := _marker(below.text):
            return finished or stops_short or marker[-1] not in ".)-–" or bool(_marker(line.text))
        if round(line.size) in self.heading_sizes:
            return False
        indented = below.left > line.left + 0.6 * line.size and not _marker(line.text)
        return (finished and (stops_short or indented)) or (stops_short and room > (column[1] - column[0]) / 4)

    def write(self, paragraph: _Paragraph) -> None:
        text = paragraph.lines[0].text
        for line in paragraph.lines[1:]:
            text = text.rstrip("".join(_HYPHENS)) + self._joint(text, line.text) + line.text
        level = self._heading_level(text, paragraph.lines[0])
        marker = _marker(text)
        runs_on = paragraph.opens_block and self.open_text and not level and not marker and not text[0].isupper()
        if not runs_on:
            self.finish()
        # A last hyphen waits until the next column or page shows whether it split a word.
        body = text.rstrip("".join(_HYPHENS)).replace(LINE_END_HYPHEN, "-")
        if runs_on:
            self.out.run_on(body, self._joint(self.open_text, text))
        elif level:
            self.out.heading(body, level)
        elif marker:
            self.out.item(body[len(marker) :], marker if marker[-1] in ".)" else "-")
        else:
            self.out.paragraph(body)
        self.open_text = "" if level or _FINISHED.search(text) else text
        self.open_table_width = 0

    def write_table(self, rows: list[list[str]], *, opens_page: bool) -> None:
        self.finish()
        if opens_page and len(rows[0]) == self.open_table_width:
            self.out.more_rows(rows)
        else:
            self.out.table(rows)
        self.open_table_width = len(rows[0])

    def finish(self) -> None:
        if self.open_text.endswith(_HYPHENS):
            self.out.run_on("-", "")
        self.open_text = ""

    def _heading_level(self, text: str, first: Piece) -> int | None:
        if len(text) > _LONGEST_HEADING or not _WORD.search(text):
            return None
        if round(first.size) in self.heading_sizes and not text.endswith((".", "。", ",")):
            return self.heading_sizes.index(round(first.size)) + 1
        level = self.bookmarks.get(_key(text))
        return level and level + len(self.heading_sizes)

    def _joint(self, before: str, after: str) -> str:
        """What goes between two lines, once a hyphen is taken off the first."""
        if not before.endswith(_HYPHENS):
            unspaced = _UNSPACED.match(before[-1]) and _UNSPACED.match(after)
            return "" if unspaced or re.search(r"\S[–—/]$", before[-2:]) else " "
        head, tail = re.search(r"[^\W\d]+(?=.$)", before[-60:]), re.match(r"[^\W\d]+", after)
        if before[-2:-1] in ("", " "):
            return "- "
        if not head or not tail:
            return "-"
        first, second = head[0].lower(), tail[0].lower()
        if first + second in self.vocabulary or before.endswith("\u00ad"):
            return ""
        known = [len(half) > 2 and half in self.vocabulary for half in (first, second)]
        is_compound = all(known) if self.splits_words else known[0] or (known[1] and len(second) > 3)
        new_name = tail[0][0].isupper() and not head[0].isupper()
        return "-" if f"{first}-{second}" in self.vocabulary or is_compound or new_name else ""


def _whole_words(lines: list[Piece]) -> Iterator[str]:
    """The text without the halves of words split at line ends."""
    split = False
    for line in lines:
        found = line.text.split(" ")
        yield " ".join(found[split : len(found) - line.text.endswith(_HYPHENS)])
        split = line.text.endswith(_HYPHENS)


def _marker(text: str) -> str:
    first, space, _ = text.partition(" ")
    return first if space and first != "o" and MARKER.fullmatch(first) else ""


def _key(title: str) -> str:
    return "".join(_WORD.findall(title.lower()))
