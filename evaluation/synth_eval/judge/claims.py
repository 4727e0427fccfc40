"""Find the claims in a text, and check each against a source."""

import math
from collections.abc import Sequence
from dataclasses import replace

from synth.ingest.sentences import split_sentences
from synth.ingest.terms import terms, words
from synth.llm.tasks import block, line
from synth_eval.judge.checks import Check, Item, Labelled, Probe
from synth_eval.judge.judge import Judge
from synth_eval.judge.probes import CANNOT_TELL, SMALL_TALK
from synth_eval.judge.showing import sentences, value_lines
from synth_eval.results import Finding

SUPPORT = Check(
    "Split each sentence into its factual claims, and check each against the sources alone, not your own knowledge. "
    "supported: they state or clearly imply all of it. contradicted: they say otherwise. unsupported: they do not say. "
    "no_claim: a greeting, question, offer or admission of not knowing.",
    {"supported": 1, "contradicted": 0, "unsupported": 0, "no_claim": None},
    [Probe("Is every detail of the Claim stated in the Text?", -0.1, yes="supported", no="unsupported")],
)
_CLAIMING = Check(
    "",
    {"claim": 1, "no_claim": None},
    [
        replace(SMALL_TALK, yes="no_claim"),
        replace(CANNOT_TELL, threshold=0.3, yes="no_claim", no="claim", calls_it="Reply"),
    ],
)

# About half of the embedded model's context window.
WINDOW_BYTES = 12_000
LONGEST_SMALL_TALK = 25
LONGEST_BARE_ANSWER = 3


async def check_claims(judge: Judge, text: str, sources: Sequence[str], question: str | None = None) -> Labelled:
    """`question` is what the text replies to. It helps to read the text, and supports nothing."""
    items = sentences(text)
    if not judge.small:
        asked = [block("Question (not a source):", question)] if question else []
        labelled = await judge.label_parts(SUPPORT, "claim", [*value_lines("Source", list(sources)), *asked], items)
    else:
        bare = len(items) == 1 and len(words(text)) <= LONGEST_BARE_ANSWER
        checked = await supported(judge, items, sources, question if bare else None)
        known = terms(" ".join(sources))
        unsure = [item for item, found in zip(items, checked, strict=True) if _may_be_small_talk(found, known)]
        idle = {each.place: each for each in (await judge.label(_CLAIMING, [], unsure)).findings if not each.credit}
        labelled = Labelled([idle.get(found.place, found) for found in checked])
    if any(source.strip() for source in sources):
        return labelled
    return Labelled(
        [replace(each, label="unsupported", credit=0) if each.credit else each for each in labelled.findings]
    )


async def supported(
    judge: Judge, claims: Sequence[Item], sources: Sequence[str], question: str | None = None
) -> list[Finding]:
    """For a small judge. A long source is read a window at a time, until one supports the claim."""
    found = {claim.place: claim.found("unsupported", 0) for claim in claims}
    for window in _windows(sources):
        open_claims = [_against(claim, window, question) for claim in claims if not found[claim.place].credit]
        found |= {each.place: each for each in (await judge.label(SUPPORT, [], open_claims)).findings}
    return list(found.values())


def _may_be_small_talk(sentence: Finding, known: set[str]) -> bool:
    plain = len(words(sentence.text)) <= LONGEST_SMALL_TALK and not any(map(str.isdigit, sentence.text))
    return plain and not (sentence.credit and terms(sentence.text) & known)


def _against(claim: Item, source: str, question: str | None) -> Item:
    """The model overlooks an added detail, so new words count against a claim; and it is less sure of a long text."""
    new_words = min(len(terms(claim.text) - terms(source)), 8)
    length = min(max(math.log(len(source) / 200), 0), 2)
    doubt = max(0.5 * new_words - 1.25 * length, -0.5)  # no length excuses a clear no
    stated = f"{question} {claim.text}" if question else claim.text
    return replace(claim, view=[line("Text:", source), line("Claim:", stated)], doubt=doubt)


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
