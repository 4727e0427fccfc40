"""Plain text, kept as it is."""

import io
import re

import chardet

from synth.ingest.builder import Builder, UnreadableError

_TITLE = re.compile(r"\s*([^\n]{1,80})(?<![.,:;!?。])\n(?:[=-]+\n)?[ \t]*\n")


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise UnreadableError("corrupt", "its bytes are not text in any known encoding; save it as UTF-8")
    return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")


def read(data: bytes, out: Builder) -> None:
    text = decode(data)
    if title := _TITLE.match(text):
        out.title = title[1]
    out.verbatim(text)
