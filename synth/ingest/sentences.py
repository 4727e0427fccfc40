"""Where sentences start and end, in any script. A list item or a table row is one sentence or more."""

import re
from typing import NamedTuple

LIST_MARKER = re.compile(r"(?:[-*+•◦▪]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivxIVX]{1,5})[.)])\s+")

_BOUNDARY = re.compile(r"""[.!?…؟।۔։።]+["'”’»)\]]*(?=\s)|[。！？]+[」』”）]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[^\W\d]|Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Jr|Inc|Ltd|Co|No|Nr|Fig|Sec|Art|vs|ca|bzw|approx|ex)\.$"
)
_GERMAN_ORDINAL = re.compile(r"\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]um|[Zz]ur|[Dd]e[mnrs]|[Dd]as) \d\d?\.$")
_ROW = re.compile(r"\s*\|")
_NEXT = re.compile(r"\s*(\S?)")
_WRAPPED_LINE = 55


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))


def split_sentences(text: str, start: int = 0) -> list[Span]:
    spans = []
    line_start = text.rfind("\n", 0, start) + 1
    for boundary in _BOUNDARY.finditer(text, start):
        if _ends_sentence(text, start, line_start, boundary):
            spans.append(trimmed(text, start, boundary.end()))
            start = boundary.end()
        if boundary[0] == "\n":
            line_start = boundary.end()
    spans.append(trimmed(text, start, len(text)))
    return [span for span in spans if span.end > span.start]


def _ends_sentence(text: str, start: int, line_start: int, boundary: re.Match[str]) -> bool:
    after = _NEXT.match(text, boundary.end())
    assert after  # the pattern matches any text
    if _ROW.match(text, line_start, boundary.start()):
        return boundary[0] == "\n"
    if boundary[0] == "\n":
        line = text[line_start : boundary.start()].strip()
        new_block = not line or "\n" in after[0] or after[1] == "|" or LIST_MARKER.match(text, after.start(1))
        wrapped = after[1].islower() or len(line) >= _WRAPPED_LINE
        return bool(new_block) or line.endswith(":") or not wrapped
    so_far = text[start : boundary.end()].lstrip()
    is_shortened = _ABBREVIATION.search(so_far[-12:]) or _GERMAN_ORDINAL.search(so_far[-12:])
    return not (after[1].islower() or is_shortened or LIST_MARKER.fullmatch(so_far + " "))
