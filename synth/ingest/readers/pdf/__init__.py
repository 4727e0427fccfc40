"""PDF. pypdf opens the file and reads its structure; PDFium says where each word stands, which pypdf cannot."""

import io
import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pypdf

from synth.ingest import limits
from synth.ingest.builder import Builder, UnreadableError
from synth.ingest.readers.pdf.flow import write_pages
from synth.ingest.readers.pdf.furniture import drop_furniture
from synth.ingest.readers.pdf.layout import in_reading_order
from synth.ingest.readers.pdf.page import read_pages

# It warns of each flaw that it works around, which would otherwise land on the user's terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read(data: bytes, out: Builder) -> None:
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError("encrypted", "it needs a password; save a copy without one")
    if len(reader.pages) > limits.PAGES:
        raise UnreadableError("too-large", f"it has {len(reader.pages):,} pages, and the limit is {limits.PAGES:,}")
    pages = list(read_pages(data))
    if not any(page.pieces for page in pages):
        raise UnreadableError("no-text", "it has no text layer; run OCR on it first")
    drop_furniture(pages)
    if scans := sum(page.has_images and not page.pieces for page in pages):
        out.notices.append(f"{scans} of {len(pages)} pages hold only images and are not read; run OCR to include them")
    bookmarks: dict[str, int] = {}
    with suppress(Exception):  # a broken outline is no reason to lose the text
        bookmarks = dict(_bookmarks(reader.outline, 1))
    write_pages([in_reading_order(page.pieces) for page in pages], bookmarks, out)


def _bookmarks(outline: Any, level: int) -> Iterator[tuple[str, int]]:
    for entry in outline:
        yield from _bookmarks(entry, level + 1) if isinstance(entry, list) else [(str(entry.title), level)]
