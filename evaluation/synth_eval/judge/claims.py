"""Find the claims in a text, and check each against a source."""

from collections.abc import Sequence
from dataclasses import replace

from synth.ingest.terms import terms, words
from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Labelled
from synth_eval.judge.judge import Judge
from synth_eval.judge.probes import CANNOT_TELL, SMALL_TALK
from synth_eval.judge.showing import sentences, value_lines
from synth_eval.judge.support import supported
from synth_eval.results import Finding

SUPPORT = Check(
    "Split each sentence into factual claims; check each against the sources alone. supported: they state or clearly "
    "imply all of it. contradicted: they say otherwise. unsupported: they do not say. no_claim: a courtesy, question "
    "or admission of not knowing.",
    {"supported": 1, "contradicted": 0, "unsupported": 0, "no_claim": None},
)
_CLAIMING = Check(
    "",
    {"claim": 1, "no_claim": None},
    [
        replace(SMALL_TALK, yes="no_claim"),
        replace(CANNOT_TELL, threshold=0.3, yes="no_claim", no="claim", calls_it="Reply"),
    ],
)

LONGEST_SMALL_TALK = 25
LONGEST_BARE_ANSWER = 3


async def check_claims(judge: Judge, text: str, sources: Sequence[str], question: str | None = None) -> Labelled:
    """`question` is what the text replies to. It helps to read the text, and supports nothing."""
    items = sentences(text)
    if not judge.small:
        asked = [block("In reply to:", question)] if question else []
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


def _may_be_small_talk(sentence: Finding, known: set[str]) -> bool:
    plain = len(words(sentence.text)) <= LONGEST_SMALL_TALK and not any(map(str.isdigit, sentence.text))
    return plain and not (sentence.credit and terms(sentence.text) & known)
