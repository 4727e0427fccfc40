"""What a metric asks of a judge, and the arithmetic on what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from textwrap import shorten

from synth_eval.images import without_images
from synth_eval.results import Finding, Score

FIVE_LEVELS = {"fully": 1.0, "mostly": 0.9, "partial": 0.7, "minor": 0.3, "none": 0.0}
MOST_NAMED = 5
FIRST, LAST = (0,), (-1,)


@dataclass(frozen=True)
class Probe:
    """A yes-or-no question for a small judge. An answer with no label passes on to the next probe."""

    question: str
    threshold: float
    """The least margin that counts as yes. It holds for the default embedded model and this very wording."""
    yes: str | None = None
    no: str | None = None
    sees: tuple[int, ...] | None = None
    """The places of the lines shown that it is asked about, if not all."""
    calls_it: str = ""
    """The label for its one line and its examples, whatever that line was called."""
    examples: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    instructions: str
    credits: Mapping[str, float | None]
    """What each label earns. None leaves the item out of the score."""
    probes: Sequence[Probe] = ()
    """The same judgement, for a judge too small to follow the instructions."""
    noun: str = "sentence"


@dataclass(frozen=True)
class Item:
    place: str
    text: str
    in_shown: bool = False
    """The text is among the lines shown, so naming its place is enough."""
    view: Sequence[str] | None = None
    """All that a small judge reads for this item, if not the lines shown and then the text."""
    doubt: float = 0.0
    """What code holds against the item, taken off a small judge's margin on the first probe."""

    def found(self, label: str, credit: float | None, text: str | None = None) -> Finding:
        return Finding(self.place, without_images(text or self.text), label, credit)


@dataclass(frozen=True)
class Sheet:
    check: Check
    items: Sequence[Item]


@dataclass(frozen=True)
class Labelled:
    findings: Sequence[Finding]
    remark: str = ""
    """The judge's own words."""

    @property
    def credits(self) -> list[float]:
        return [finding.credit for finding in self.findings if finding.credit is not None]

    def share(self, what: str, *, if_none: Score) -> Score:
        """The mean credit. `what` completes "2 of 3 ..."."""
        if not (credits := self.credits):
            return Score(if_none.value, if_none.reason, self.findings)
        return self.scored(fmean(credits), f"{credits.count(1)} of {len(credits)} {what}.")

    def all_or_nothing(self, clean: str) -> Score:
        return self.scored(0.0, "") if any(credit < 1 for credit in self.credits) else self.scored(1.0, clean)

    def scored(self, value: float, headline: str) -> Score:
        """A score whose reason names what fell short."""
        short = [each for each in self.findings if each.credit is not None and each.credit < 1]
        named = [f"{in_words(each.label)} ({each.place}): “{excerpt(each.text)}”." for each in short[:MOST_NAMED]]
        more = f"And {len(short) - MOST_NAMED} more." if len(short) > MOST_NAMED else ""
        return Score(value, " ".join(filter(None, [headline, *named, more, self.remark])), self.findings)


def in_words(label: str) -> str:
    return label.replace("_", " ").capitalize()


def excerpt(text: str, width: int = 120) -> str:
    brief = shorten(text[: width * 4], width, placeholder="…")
    return brief if len(brief) > width // 4 or len(text) <= width else f"{text[:width]}…"
