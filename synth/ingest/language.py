"""Which language a text is in, and what to call it in a prompt."""

import re
from collections.abc import Container, Sequence

from synth.errors import InputError
from synth.ingest.terms import FUNCTION_WORDS, words
from synth.model.document import Chunk

_ONLY_ENGLISH = frozenset("the and of with that this you your are from which what when how must does should".split())
# In log-probability: how far a language may trail the best guess for a short text and still be believed.
_DOUBT = 15.0


def _plainly_english(text: str) -> bool:
    """Spares most English runs the half second and 100 MB that the classifier takes to load."""
    found = words(text)
    return sum(word in _ONLY_ENGLISH for word in found) >= max(1, len(found) / 12)


def _ranked(text: str) -> dict[str, float]:
    import py3langid

    return dict(py3langid.rank(text))


def language_of(chunks: Sequence[Chunk]) -> str:
    """That of one document, from chunks spread over it."""
    sample = " ".join(_wording(chunk)[:400] for chunk in chunks[:: max(1, len(chunks) // 5)])
    if _plainly_english(sample) or not words(sample):
        return "en"
    scores = _ranked(sample)
    close = [code for code, score in scores.items() if score >= max(scores.values()) - _DOUBT]
    # In a near tie, take the widely written language: English, or one with a two-letter code (Chinese, not Wu).
    return "en" if "en" in close else min(close, key=len)


def _wording(chunk: Chunk) -> str:
    """Names and codes in a table's rows are in no language, so of a table only its header and phrases count."""
    lines = chunk.with_table_header.split("\n")
    kept = []
    for above, line in zip(["", *lines], lines, strict=False):
        is_data = line.startswith("|") and above.startswith("|")
        kept += [cell for cell in line.split("|") if len(words(cell)) > 3] if is_data else [line]
    return " ".join(kept)


def _mostly_among(text: str, known: Container[str]) -> bool:
    """Short words are left out, since many are common to several languages."""
    used = words(text)
    found = [word in known or word in FUNCTION_WORDS for word in used if len(word) > 3]
    has_foreign_letters = any(not word.isascii() and word not in known for word in used)
    return bool(known) and not has_foreign_letters and sum(found) >= max(1, len(found) / 2)


def could_be(text: str, language: str, known_english: Container[str] = ()) -> bool:
    if language == "en" and (_plainly_english(text) or _mostly_among(text, known_english)):
        return True
    scores = _ranked(text)
    return language not in scores or scores[language] >= max(scores.values()) - max(_DOUBT, len(text.encode()) / 4)


def language_name(code: str) -> str:
    if code == "en":  # spares most runs the loading of every language's name
        return "English"
    from iso639 import Lang, is_language

    return re.sub(r"^Modern | \(.*", "", Lang(code).name) if is_language(code) else code


def language_code(name: str) -> str:
    """From a name or a code, such as Spanish, es or es-MX."""
    from iso639 import Lang, is_language

    name = name.strip()
    for spelling in (name.lower(), name.title(), re.split("[-_]", name)[0].lower(), f"Modern {name.title()} (1453-)"):
        if is_language(spelling):
            language = Lang(spelling)
            return str(language.pt1 or language.pt3 or language.pt2t)
    raise InputError(f"'{name}' is not a known language. Give its English name or its code, such as Spanish or es.")
