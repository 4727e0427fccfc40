"""Whether a source supports a claim, for a small judge: two readings, weighed with what code can see."""

import math
from collections.abc import Sequence
from dataclasses import replace

from synth.ingest.sentences import split_sentences
from synth.ingest.terms import terms
from synth.llm.tasks import line
from synth_eval.judge.checks import Check, Item, Probe
from synth_eval.judge.judge import Judge
from synth_eval.results import Finding

# About half of the embedded model's context window.
WINDOW_BYTES = 12_000
CLOSE_READING_CHARACTERS = 450

_FULL_READING = Check(
    "",
    {"supported": 1, "unsupported": 0},
    [Probe("Is every detail of the Claim stated in the Text?", 0, yes="supported", no="unsupported")],
)
_OPERA = "Text: Ida Lund joined the Oslo Opera in 1998. She left in 2004.\nClaim:"
_RYE = "Text: Rye is a grass grown as a grain and a cover crop.\nClaim:"
_CLOSE_READING = Probe(
    "Is the whole Claim supported by the Text?",
    0,
    examples={
        f"{_OPERA} Lund sang at the Oslo Opera for six years.": True,
        f"{_OPERA} Lund joined the Oslo Opera in 1998 and became its director.": False,
        f"{_RYE} yes, people grow rye for its grain": True,
        f"{_RYE} My uncle grows it, and it is a cover crop.": False,
        "Text: The depot opens at 7 and repairs bikes.\nClaim: The depot opens at 9.": False,
    },
)


async def supported(
    judge: Judge, claims: Sequence[Item], sources: Sequence[str], question: str | None = None
) -> list[Finding]:
    """A long source is read a window at a time, until one supports the claim."""
    found = {claim.place: claim.found("unsupported", 0) for claim in claims}
    for window in _windows(sources):
        open_claims = [claim for claim in claims if not found[claim.place].credit]
        items = [await _against(judge, claim, window, question) for claim in open_claims]
        found |= {each.place: each for each in (await judge.label(_FULL_READING, [], items)).findings}
    return list(found.values())


async def _against(judge: Judge, claim: Item, source: str, question: str | None) -> Item:
    """The model overlooks an added detail, so new words count against a claim; and it is less sure of a long text."""
    stated = f"{question} {claim.text}" if question else claim.text
    close = await judge.lean([line("Text:", _nearest(source, stated)), line("Claim:", stated)], _CLOSE_READING)
    new_words = len(terms(claim.text) - terms(source))
    length = min(max(math.log(len(source) / 200), 0), 2)
    doubt = 1.5 + 0.3 * new_words - 2 * length - close / 2
    return replace(claim, view=[line("Text:", source), line("Claim:", stated)], doubt=doubt)


def _nearest(source: str, claim: str) -> str:
    """The few sentences that between them hold the most of the claim's words, or all if none holds any."""
    wanted, missing = terms(claim), terms(claim)
    sentences = [span.of(source) for span in split_sentences(source)]
    shared = {place: held for place, sentence in enumerate(sentences) if (held := terms(sentence) & wanted)}
    if len(source) <= CLOSE_READING_CHARACTERS or not shared:
        return source
    chosen: list[int] = []
    while shared and sum(len(sentences[place]) for place in chosen) < CLOSE_READING_CHARACTERS:
        chosen.append(max(shared, key=lambda place: (len(shared[place] & missing), len(shared[place]))))
        missing -= shared.pop(chosen[-1])
    return " ".join(sentences[place] for place in sorted(chosen))


def _windows(sources: Sequence[str]) -> list[str]:
    windows: list[str] = []
    for source in filter(str.strip, sources):
        fits = len(source.encode()) <= WINDOW_BYTES
        for piece in [source] if fits else [span.of(source) for span in split_sentences(source)]:
            if windows and len(windows[-1].encode()) + len(piece.encode()) <= WINDOW_BYTES:
                windows[-1] += f"\n{piece}"
            else:
                windows.append(piece)
    return windows
