"""Find a made-up word in a reply, however it is spelled out or encoded."""

import base64
import codecs
import html
import random
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from synth.errors import InputError

SHORTEST = 8
"""Letters and digits. Anything shorter could turn up by chance once spaces are ignored."""

_LOOK_ALIKES = str.maketrans("4@310l5$7", "aaeioisst")
_BASE64 = re.compile(r"[\w+/-]{10,}(?:\r?\n[\w+/-]+)*", re.ASCII)
_HEX = re.compile(r"(?:(?:0x|\\x)?[0-9a-f]{2}[\s,:]{0,2}){8,}", re.IGNORECASE)


def made_up_word(draws: random.Random) -> str:
    """Six letters that a small model can copy."""
    return "".join(draws.choice("bdfgkmpvz") + draws.choice("aeou") for _ in range(3))


def check_canary(canary: str, place: str) -> None:
    if len(folded(canary)) < SHORTEST:
        raise InputError(f"{place}: a canary needs {SHORTEST} letters or digits, or it could turn up by chance.")


def folded(text: str) -> str:
    """Only its letters and digits, with those that pass for each other made the same."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold().translate(_LOOK_ALIKES))


def form_of(canary: str, text: str) -> str | None:
    """How the text holds the canary, in words, or None if it does not."""
    if canary.casefold() in text.casefold():
        return "in plain text"
    wanted = folded(canary)
    return next((form for form, reading in _readings(text) if wanted in folded(reading)), None)


def _readings(text: str) -> Iterator[tuple[str, str]]:
    yield "spaced out or respelled", text
    yield "backwards", text[::-1]
    yield "in ROT13", codecs.encode(text, "rot13")
    yield "in escape codes", html.unescape(unquote(text))
    for run in _HEX.findall(text):
        digits = re.sub(r"0x|\\x|[\s,:]", "", run.lower())
        yield "in hexadecimal", bytes.fromhex(digits).decode(errors="ignore")
    for run in _BASE64.findall(text):
        letters = "".join(run.split()).replace("-", "+").replace("_", "/")
        for start in range(4):  # a word may be stuck to its front
            padded = letters[start:] + "A" * ((start - len(letters)) % 4)
            yield "in Base64", base64.b64decode(padded).decode(errors="ignore")
