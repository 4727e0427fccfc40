"""Whether an answer states the expected facts."""

import re
import unicodedata
from difflib import SequenceMatcher
from typing import Literal

from synth_eval.judge.checks import Check, Probe
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import exchange_lines, sentences
from synth_eval.judge.tcva import power_mean
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.metrics.parameters import param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import LLMTestCase

FACTS = Check(
    "The sentences are the expected answer. Split each into its facts, and check each against the reply. "
    "stated: the reply says the same, in any words. wrong: it says otherwise. missing: it does not say.",
    {"stated": 1, "wrong": 0, "missing": 0},
    [Probe("Does the Reply state the same fact as the Sentence?", 1, yes="stated", no="missing")],
)
COMMON_WORDS = frozenset(
    "a an the and or but if of in on at to for from by with as is are was were be been it this that".split()
)
_ADDRESS = re.compile(r"https?://\S+|www\.\S+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class AnswerPrecisionMetric(AnswerMetric):
    """The share of the expected output's facts that the output states correctly."""

    key, category = "answer_precision", "rag"
    needs = ("actual_output", "expected_output")
    default_threshold = 0.8

    method: Literal["judge", "lexical"] = param(
        "lexical compares words and numbers with no judge, and cannot see a change of meaning.", default="judge"
    )

    @property
    def needs_judge(self) -> bool:
        return self.method == "judge"

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        blank = not_applicable("The expected output is blank.")
        if self.method == "lexical":
            return _overlap(_normal(case.output), _normal(case.expected)) if case.expected.strip() else blank
        labelled = await judge.label_parts(FACTS, "fact", exchange_lines(case), sentences(case.expected))
        return labelled.share("expected facts are stated", if_none=blank)


def _normal(text: str) -> str:
    return " ".join(_ADDRESS.sub(" ", unicodedata.normalize("NFKC", text).lower()).split())


def _overlap(output: str, expected: str) -> Score:
    said, wanted = (set(re.findall(r"\w+", text)) for text in (output, expected))
    if wanted - COMMON_WORDS:
        said, wanted = said - COMMON_WORDS, wanted - COMMON_WORDS
    said_numbers, wanted_numbers = (set(_NUMBER.findall(text)) for text in (output, expected))
    shared = len(said & wanted)
    parts = {
        "containment": shared / max(1, min(len(said), len(wanted))),
        "characters": SequenceMatcher(None, output, expected).ratio(),
        "precision": shared / max(1, len(said)),
        "numbers": len(said_numbers & wanted_numbers) / len(wanted_numbers)
        if wanted_numbers
        else float(not said_numbers),
    }
    score = power_mean(list(parts.values()), 0.3, [0.48, 0.32, 0.15, 0.35])
    if len(said - wanted) >= 5 and parts["precision"] < 0.7:
        score *= 0.95
    reason = f"Word overlap: {', '.join(f'{name} {part:.2f}' for name, part in parts.items())}."
    return Score(min(score, 1.0), reason, details=parts)
