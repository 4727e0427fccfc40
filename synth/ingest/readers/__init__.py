"""One reader for each format: a module with `read(data, builder)`, imported when its first file is met."""

import re
from importlib import import_module

from synth.ingest.builder import Builder, UnreadableError
from synth.model.document import Document, Skipped

READERS = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    ".rst": "rst",
    ".pdf": "pdf",
    ".docx": "docx",
    ".xlsx": "xlsx",
    ".pptx": "pptx",
}
BINARY_READERS = ("pdf", "docx", "xlsx", "pptx")


def parse(reader: str, data: bytes, source: str) -> Document | Skipped:
    read = import_module(f"{__name__}.{reader}").read
    out = Builder()
    try:
        if data:
            read(data, out)
        return _checked(out.document(source))
    except UnreadableError as error:
        return Skipped(source=source, skipped=error.reason, message=str(error))
    except Exception as error:  # parsers raise anything at a damaged file, and one file must not sink a run
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        return Skipped(source=source, skipped="corrupt", message=f"it is damaged, or not what its name says ({cause})")


def _checked(document: Document) -> Document:
    if not re.search(r"\w", document.text):
        raise UnreadableError("no-text", "it holds no text")
    if document.tables and {"input", "expected_output", "evidence"} <= set(document.tables[0].header.split()):
        raise UnreadableError("unsupported", "it is a dataset of goldens, not a source for them")
    return document
