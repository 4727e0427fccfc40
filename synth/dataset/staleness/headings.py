"""A paragraph can keep its words and change its meaning, when a heading above it is edited."""

import re

from synth.dataset.staleness.citation import Citation
from synth.dataset.staleness.library import Source
from synth.ingest.terms import words

_SEPARATOR = " > "
_NUMBERING = re.compile(r"\A\d{1,2}(?:[.)]|(?:\.\d+)+\.?)\s+")


def edited_headings(citation: Citation, source: Source, offset: int) -> tuple[str, str] | None:
    """The headings then and now, if the paragraph's own was reworded, or a higher one lost a word that is asked about.

    A paragraph whose old heading still stands has only moved.
    """
    old, new = citation.evidence.heading, source.heading_at(offset) or ""
    if not old or old == new or source.name != citation.evidence.source or not _is_as_read(citation):
        return None
    path = old.split(_SEPARATOR)
    is_reworded = _wording(path[-1]) != _wording(new.rpartition(_SEPARATOR)[2])
    if _stands(path, source):
        return None
    golden = citation.golden
    lost = {word for name in path for word in _wording(name)} - set(words(new)) - citation.words
    return (old, new) if is_reworded or lost & set(words(f"{golden.question} {golden.answer or ''}")) else None


def _is_as_read(citation: Citation) -> bool:
    """A heading that was typed into a dataset by hand may never have stood in the document."""
    quality, own = citation.golden.quality, (citation.evidence.heading or "").rpartition(_SEPARATOR)[2]
    return bool(quality and quality.chunk_size) or own in citation.old.text.splitlines()


def _stands(path: list[str], source: Source) -> bool:
    """Whether the document still has that heading. One that is left with nothing under it joins the next section."""
    sections = [section for section in source.document.sections if section.heading]
    for section in sections:
        now = (section.heading or "").split(_SEPARATOR)
        emptied = set(source.text[section.start : section.body].splitlines()) - set(now)
        if now[: len(path)] == path or path[-1] in emptied:
            return True
    return not sections and path[-1] in source.text.splitlines()


def _wording(heading: str) -> list[str]:
    return words(_NUMBERING.sub("", heading))
