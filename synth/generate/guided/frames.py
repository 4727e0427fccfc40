"""Ways to keep a small model on course, which examples alone do not."""

import re

from pydantic import Field, create_model

from synth.generate.candidate import Fact
from synth.generate.numbers import numbers
from synth.generate.rewrites import Rewritten, Worded


def in_frame(frame: str) -> type[Rewritten]:
    """A question that fits the frame, where ... is a phrase, _ a word and (a|b) a choice."""
    literal = re.sub(r"[.$?]", r"[\g<0>]", frame.replace("...", "\0"))
    pattern = literal.replace("\0", r'[^"\\?.\n]{4,120}').replace("_", "(still )?[a-z]{2,9}")
    return create_model("Framed", __base__=Worded, question=(str, Field(pattern=f"^{pattern}$")))


def lines_without(fact: Fact, value: float) -> list[str]:
    """The value is the answer, so the writer of the question does not get to see it."""
    text = re.sub(r"\s*\([^)]*\d[^)]*\)", "", fact.text)
    return fact.lines(0, " ".join("some" if numbers(word) == {value} else word for word in text.split()))
