"""Word documents, as they read with tracked changes accepted. python-docx opens them; its own text misses too much."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from synth.ingest.builder import Builder
from synth.ingest.readers.docx.numbering import Numbering
from synth.ingest.readers.docx.styles import Styles, W, value
from synth.ingest.readers.office import open_package

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_UNSEEN = {_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_NOTES = {W + "footnoteReference": RELATIONSHIP_TYPE.FOOTNOTES, W + "endnoteReference": RELATIONSHIP_TYPE.ENDNOTES}
_ON = (None, "1", "true", "on")


def read(data: bytes, out: Builder) -> None:
    document = docx.Document(open_package(data))
    _Reader(document.part).write(document.element.body, out)


def _unseen(element: Any) -> bool:
    if element.tag == W + "r":
        hidden = element.find(f"{W}rPr/{W}vanish")
        return hidden is not None and hidden.get(W + "val") in _ON
    if element.tag == W + "sdt":  # a prompt such as "Click to enter text"
        return element.find(f"{W}sdtPr/{W}showingPlcHdr") is not None
    if element.tag == W + "tr":
        return element.find(f"{W}trPr/{W}del") is not None
    return element.tag in _UNSEEN


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """Children with these names, through content controls and other wrappers."""
    for child in parent:
        if not _unseen(child):
            yield from [child] if child.tag in [W + name for name in names] else _within(child, *names)


class _Reader:
    def __init__(self, part: Any) -> None:
        self.part = part
        self.styles = Styles(self._related(RELATIONSHIP_TYPE.STYLES))
        self.numbering = Numbering(self._related(RELATIONSHIP_TYPE.NUMBERING), self.styles)
        self.notes = cache(lambda kind: {note.get(W + "id"): note for note in self._related(kind)})
        self.notes_read = 0

    def _related(self, kind: str) -> list[Any]:
        found = [link.target_part for link in self.part.rels.values() if link.reltype == kind and not link.is_external]
        return list(parse_xml(found[0].blob)) if found and found[0].blob else []

    def write(self, container: Any, out: Builder) -> None:
        carried = ""
        for block in _within(container, "p", "tbl"):
            asides: list[tuple[str, Any]] = []
            if block.tag == W + "tbl":
                self._write_table(block, out, asides)
            else:
                carried += self._text(block, asides)
                # A paragraph whose mark was deleted runs on into the next.
                if not any(block.find(f"{W}pPr/{W}rPr/{W}{change}") is not None for change in ("del", "moveFrom")):
                    self._write_paragraph(block, carried, out)
                    carried = ""
            for mark, aside in asides:
                if mark:
                    out.paragraph(f"{mark} {self._flat(aside, [])}")
                else:
                    self.write(aside, out)
        out.paragraph(carried)

    def _write_paragraph(self, paragraph: Any, text: str, out: Builder) -> None:
        if self.styles.is_contents_entry(paragraph):
            return
        marker, depth = self.numbering.next_marker(paragraph)
        level = self.styles.heading_level(paragraph)
        if level is not None:
            out.heading(f"{marker.strip('-')} {text}" if text.strip() else "", level)
        elif marker:
            out.item(text, marker, depth)
        else:
            out.paragraph(text)

    def _write_table(self, table: Any, out: Builder, asides: list[tuple[str, Any]]) -> None:
        cells = [list(_within(row, "tc")) for row in _within(table, "tr")]
        if all(len(row) == 1 for row in cells):  # a frame around running text
            for (cell,) in cells:
                self.write(cell, out)
        else:
            out.table(self._grid(table, asides))

    def _grid(self, table: Any, asides: list[tuple[str, Any]]) -> list[list[str]]:
        """A merged cell is repeated in each place that it spans, so that every row reads alone."""
        grid: list[list[str]] = []
        for row in _within(table, "tr"):
            texts = [""] * min(int(value(row, "trPr/gridBefore") or 0), 63)
            for cell in _within(row, "tc"):
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                continues = (
                    merge is not None and merge.get(W + "val") != "restart" and grid and len(grid[-1]) > len(texts)
                )
                text = grid[-1][len(texts)] if continues else self._flat(cell, asides)
                texts += [text] * min(int(value(cell, "tcPr/gridSpan") or 1), 63)
            grid.append(texts)
        return grid

    def _flat(self, container: Any, asides: list[tuple[str, Any]]) -> str:
        pieces = []
        for block in _within(container, "p", "tbl"):
            if block.tag == W + "tbl":
                pieces.append(f"({'; '.join(', '.join(filter(None, row)) for row in self._grid(block, asides))})")
            else:
                pieces += [self.numbering.next_marker(block)[0], self._text(block, asides)]
        return " ".join(" ".join(pieces).split())

    def _text(self, element: Any, asides: list[tuple[str, Any]]) -> str:
        """The text in a paragraph. Its notes and text boxes go to `asides`, to follow it."""
        pieces = []
        for child in element:
            if child.tag in (W + "t", _MATH_TEXT):
                pieces.append(child.text or "")
            elif child.tag in _CHARACTERS:
                pieces.append(_CHARACTERS[child.tag])
            elif child.tag == W + "txbxContent":
                asides.append(("", child))
            elif child.tag in _NOTES and (note := self.notes(_NOTES[child.tag]).get(child.get(W + "id"))) is not None:
                self.notes_read += 1
                pieces.append(f"[{self.notes_read}]")
                asides.append((pieces[-1], note))
            elif not _unseen(child):
                text = self._text(child, asides)
                raised = text.isdigit() and value(child, "rPr/vertAlign") == "superscript"
                pieces.append("^" * raised + text)
        return "".join(pieces)
