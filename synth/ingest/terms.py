"""The words of a text, for comparing texts. Scripts without spaces give pairs of characters."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[\w{_MARKS}]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")

FUNCTION_WORDS = frozenset(
    "a an the and or but if of in on at to for from by with as into about than then so is are was were be been being "
    "do does did has have had can could may might must shall should will would i my me we our you your he she his her "
    "it its they their them this that these those there what which who whom whose when where why how "
    "s t ll ve re m".split()
)


def words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text.lower())
    return _WORD.findall(_UNSPACED_RUN.sub(_pairs, unicodedata.normalize("NFKC", text).casefold()))


def _pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join(letters[at : at + 2] for at in range(max(1, len(letters) - 1)))} "


def stem(word: str) -> str:
    """Crude on purpose: a prefix serves every language that inflects at the end."""
    return word.removesuffix("s")[:6] if word.isalpha() and len(word) > 3 else word


def terms(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return set(stems(text))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in FUNCTION_WORDS]
