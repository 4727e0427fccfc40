"""Tell chunks that state facts from contents pages, link lists, boilerplate and orders to the model."""

import re
from collections import Counter
from collections.abc import Sequence

from synth.ingest.orders import gives_orders
from synth.model.document import Chunk

SHORTEST_BYTES = 20
BOILERPLATE_SOURCES = 3

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_CONTENTS_HEADING = re.compile(
    r"(?:^|> )(?:(?:table of )?contents|on this page|see also|related (?:links|pages))$", re.I
)
_CONTENTS_LINE = re.compile(r"(?:\. ?){4}\s*\d+$|…\s*\d+$")
_NUMBERED_TITLE = re.compile(r"\d+(?:\.\d+)*\.?\s[^.:|]+\s\d+$")
_LEGAL_LINE = re.compile(r"all rights reserved|^(?:copyright )?©|intentionally left blank", re.I)


def screen(chunks: Sequence[Chunk]) -> list[str | None]:
    """For each chunk, why no question should be asked about it, or None if it is fit."""
    bodies = [hash(" ".join(chunk.body.split())) for chunk in chunks]
    sources = Counter(body for body, _ in {(body, chunk.source) for body, chunk in zip(bodies, chunks, strict=True)})
    sizes = Counter(chunk.source for chunk in chunks)
    shared = Counter(
        chunk.source for body, chunk in zip(bodies, chunks, strict=True) if sources[body] >= BOILERPLATE_SOURCES
    )
    seen: set[int] = set()
    verdicts = []
    for chunk, body in zip(chunks, bodies, strict=True):
        # What most of a document shares with others is not boilerplate: they are versions of it.
        is_boilerplate = sources[body] >= BOILERPLATE_SOURCES and shared[chunk.source] <= sizes[chunk.source] / 2
        repeated = "boilerplate" if is_boilerplate else "repeat" if body in seen else None
        verdicts.append(_fault(chunk) or repeated)
        seen.add(body)
    return verdicts


def _fault(chunk: Chunk) -> str | None:
    body = chunk.body.strip()
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    if len(body.encode()) < SHORTEST_BYTES:
        return "too-short"
    listed = sum(bool(_CONTENTS_LINE.search(line[-40:]) or _NUMBERED_TITLE.match(line)) for line in lines)
    if listed > max(2, len(lines) / 2) or _CONTENTS_HEADING.search(chunk.heading or ""):
        return "contents"
    mostly_addresses = ("://" in body or "www." in body) and len(_ADDRESS.sub("", body)) < len(body) / 2
    if mostly_addresses or chunk.link_length > 0.75 * len(body):
        return "links"
    if len(body) < 200 and all(_LEGAL_LINE.search(line) for line in lines):
        return "boilerplate"
    return "orders" if gives_orders(f"{chunk.topic}\n\n{chunk.text}") else None
