"""Text with its whitespace set aside, so that wrapping it anew changes nothing, in any script."""

import re

_BETWEEN_DIGITS = re.compile(r"(\d)\s(?=\s*\d)")


def with_digits_apart(text: str) -> str:
    """Of the same length, with a mark in each gap that matters: `1 5` is not `15`."""
    return _BETWEEN_DIGITS.sub("\\1\0", text)


def squeezed(text: str) -> str:
    return "".join(with_digits_apart(text).split())
