"""Who asks one question, and how tidily they type."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Self, TypeVar

from synth.llm.tasks import line
from synth.model.config import StylingConfig, Variation

EXAMPLES_SHOWN = 3

_EMOJI = ("🙂", "🤔", "🙏", "😅", "👀", "❓")
_SYMBOLS = ((r"\band\b", "&"), (r"\bwithout\b", "w/o"), (r"\bwith\b", "w/"), (r"\bpercent\b", "%"))
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")

Option = TypeVar("Option")


@dataclass(frozen=True)
class Voice:
    persona: str | None = None
    examples: tuple[str, ...] = ()
    variation: Variation | None = None

    @classmethod
    def for_slot(cls, styling: StylingConfig, number: int, seed: int) -> Self:
        shown = min(EXAMPLES_SHOWN, len(styling.examples))
        return cls(
            _at(styling.personas, number * 5**0.5 / 2 + number / 2, sum(styling.personas.values())),
            tuple(random.Random(seed).sample(styling.examples, shown)) if shown else (),
            _at(styling.variation, number * 2**0.5, 1),
        )

    def lines(self) -> list[str]:
        """What the writer and the critic are told about this question's asker."""
        lines = [line("This user:", self.persona)] if self.persona else []
        lines += [line("In the manner of, not on the subject of:", example) for example in self.examples]
        return lines + ["Length: a few keywords, as in a search box"] * (self.variation is Variation.TERSE)

    def typed(self, question: str, seed: int) -> str:
        """Typos and symbols are put in by code, which leaves names and numbers alone."""
        rng = random.Random(seed)
        if self.variation is Variation.EMOJI:
            for spelt_out, symbol in _SYMBOLS:
                question = re.sub(spelt_out, symbol, question)
            return f"{question}{question[-1:] * (question[-1:] in '?？')} {rng.choice(_EMOJI)}"
        if self.variation is Variation.TYPOS:
            long_words = re.finditer(r"(?<![\w@./-])[^\W\d_]{5,}(?![\w@/-])", question)
            plain = [word for word in long_words if word[0].islower()]
            for word in sorted(rng.sample(plain, min(len(plain), 1 + len(plain) // 5)), key=lambda w: -w.start()):
                question = question[: word.start()] + _mistyped(word[0], rng) + question[word.end() :]
        return question


def _at(shares: Mapping[Option, float], turn: float, whole: float) -> Option | None:
    """Steps of an irrational part of a turn keep even a short run close to its shares."""
    point = (turn + 0.5) % 1 * whole
    return next((option for option, end in zip(shares, accumulate(shares.values()), strict=True) if point < end), None)


def _mistyped(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    beside = [row[row.index(letter) - 1 if row[0] != letter else 1] for row in _KEYBOARD if letter in row]
    slips = [before + after, before + letter * 2 + after, before + after[0] + letter + after[1:]]
    return rng.choice([slip for slip in slips + [before + key + after for key in beside] if slip != word])
