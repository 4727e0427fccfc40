"""Outside text on a terminal stays text."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line, with no escape sequence that a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
