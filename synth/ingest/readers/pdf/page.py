"""A page as pieces: runs of words on one line with no wide gap, each with its place. y grows downwards."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

# PDFium's mark for a hyphen at the end of a line.
LINE_END_HYPHEN = "\x02"
MARKER = re.compile(r"[-–•◦▪■●○‣*\uf000-\uf0ff]|o|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")

_WORD = re.compile(r"[^\s\x00\x02]+\x02?")
_LIGATURES_AND_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
# In line heights. A narrower gap is a space between words.
_WIDE_GAP = 0.85


@dataclass(slots=True)
class Piece:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    order: int
    """Its place in the file, which is often, not always, the reading order."""

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    def beside(self, other: "Piece") -> bool:
        """Whether the two are on one line."""
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.size, other.size) / 2


@dataclass
class Page:
    pieces: list[Piece]
    top: float
    bottom: float
    has_images: bool


def right_to_left(pieces: Iterable[Piece]) -> bool:
    text = "".join(piece.text for piece in pieces)
    return len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 3


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Top to bottom, each from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if rows and piece.middle - rows[-1][0].middle < 0.45 * min(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def read_pages(data: bytes) -> Iterator[Page]:
    with pypdfium2.PdfDocument(data) as document:
        for page in document:
            yield _read_page(page)
            page.close()


def _read_page(page: Any) -> Page:
    text_page = page.get_textpage()
    words = list(_words(text_page.raw, text_page.count_chars()))
    weights: Counter[int] = Counter()
    for text, turns, _ in words:
        weights[turns] += len(text)
    upright = max(weights, key=weights.__getitem__, default=0)
    pieces: list[Piece] = []
    for turns in sorted(weights, key=lambda turns: turns != upright):
        run = _joined((text, _turned(box, turns)) for text, own, box in words if own == turns)
        # Sideways text has no place among the upright lines, so it follows them.
        shift = max(piece.bottom for piece in pieces) + 50 - min(piece.top for piece in run) if pieces else 0
        for piece in run:
            piece.top, piece.bottom = piece.top + shift, piece.bottom + shift
        pieces += run
    _, top, _, bottom = _turned(page.get_bbox(), upright)
    has_images = len(words) < 50 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return Page(pieces, top, bottom, has_images)


Box = tuple[float, float, float, float]


def _words(handle: Any, count: int) -> Iterator[tuple[str, int, Box]]:
    """Each word, its rotation in quarter turns, and its box as the file has it: left, bottom, right, top."""
    letter = raw.FPDFText_GetUnicode
    text = "".join([chr(min(letter(handle, index), 0x10FFFF)) for index in range(count)]).replace(
        "\ufffe", LINE_END_HYPHEN
    )
    rectangle = raw.FS_RECTF()

    def box(index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(rectangle))
        return rectangle.left, rectangle.bottom, rectangle.right, rectangle.top

    for word in _WORD.finditer(text):
        turns = round(raw.FPDFText_GetCharAngle(handle, word.start()) / (math.pi / 2)) % 4
        first, last = box(word.start()), box(word.end() - 1)
        low, high = (0, 2) if turns % 2 else (1, 3)
        if min(first[high], last[high]) - max(first[low], last[low]) < 1 and word[0].isascii():
            # PDFium takes single characters above one another, as in a column of digits, for a word.
            yield from ((text[index], turns, box(index)) for index in range(*word.span()))
        else:
            letters = _with_ligatures_in_order(handle, word) if _RIGHT_TO_LEFT.search(word[0]) else word[0]
            whole = (min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3]))
            yield letters, turns, whole


def _with_ligatures_in_order(handle: Any, word: re.Match[str]) -> str:
    """PDFium reverses right-to-left text letter by letter, and so also the two letters of the one glyph lam-alef."""

    def origin(index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        return x.value, y.value

    glyphs = ("".join(word.string[index] for index in same) for _, same in groupby(range(*word.span()), origin))
    return "".join(glyph[::-1] if glyph[0] in "اأإآ" and glyph[1:] == "ل" else glyph for glyph in glyphs)


def _turned(box: Box, turns: int) -> Box:
    """Left, top, right and bottom, as a reader holds the page."""
    left, top, right, bottom = box[0], -box[3], box[2], -box[1]
    for _ in range(turns):
        left, top, right, bottom = top, -right, bottom, -left
    return left, top, right, bottom


def _joined(words: Iterable[tuple[str, Box]]) -> list[Piece]:
    pieces: list[Piece] = []
    longest = 0
    for text, (left, top, right, bottom) in words:
        word = Piece(text, left, top, right, bottom, max(bottom - top, 1), len(pieces))
        last = pieces[-1] if pieces else None
        if last and last.beside(word):
            gap = max(word.left - last.right, last.left - word.right)
            if gap < max(last.size, word.size) * (
                3 if MARKER.fullmatch(last.text) and text[0].isalpha() else _WIDE_GAP
            ):
                last.text += " " + text
                last.left, last.right = min(last.left, left), max(last.right, right)
                if len(text) > longest:  # a bullet or a raised digit must not set the line's height
                    last.top, last.bottom, last.size, longest = top, bottom, word.size, len(text)
                continue
        pieces.append(word)
        longest = len(text)
    for piece in pieces:
        whole = piece.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        piece.text = _LIGATURES_AND_SHAPES.sub(lambda run: unicodedata.normalize("NFKC", run[0]), whole)
    return list(_with_justified_lines_whole([piece for piece in pieces if piece.text]))


def _with_justified_lines_whole(pieces: list[Piece]) -> Iterator[Piece]:
    """A line stretched to fill its column has wide gaps like a table's row, but all equal, and between plain words."""
    start = 0
    for end in range(1, len(pieces) + 1):
        if end < len(pieces) and pieces[end].beside(pieces[start]) and " " not in pieces[end].text + pieces[start].text:
            continue
        line, start = pieces[start:end], end
        gaps = [following.left - piece.right for piece, following in pairwise(line)]
        is_even = len(gaps) > 1 and max(gaps) - min(gaps) < 0.15 * line[0].size and 0 < max(gaps) < 5 * line[0].size
        if is_even and sum(piece.text[0].islower() for piece in line) >= len(line) / 2:
            line = [replace(line[0], text=" ".join(piece.text for piece in line), right=line[-1].right)]
        yield from line
