"""Checks on an output's text."""

from itertools import zip_longest
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from synth.errors import InputError
from synth_eval.errors import CaseError
from synth_eval.judge.checks import excerpt
from synth_eval.judge.judge import Judge
from synth_eval.metrics.metric import Metric
from synth_eval.metrics.parameters import Names, param
from synth_eval.results import Finding, Score
from synth_eval.test_case import LLMTestCase

SECONDS_TO_MATCH = 2


class TextMetric(Metric[LLMTestCase]):
    category = "deterministic"
    needs: ClassVar[tuple[str, ...]] = ("actual_output",)
    default_threshold = 1.0
    if_blank = None


class ExactMatchMetric(TextMetric):
    """1 if the output equals the expected output; else 0."""

    key = "exact_match"
    needs = ("actual_output", "expected_output")

    case_sensitive: bool = param("Tell capitals from small letters.", default=True)
    strip_whitespace: bool = param("Ignore white space at both ends.", default=True)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        if not case.expected.strip():
            raise CaseError("exact_match needs an expected_output that is not blank")
        if self._compared(case.output) == self._compared(case.expected):
            return Score(1.0, "The output equals the expected output.")
        wanted, got = excerpt(case.expected), excerpt(case.output)
        if wanted == got:  # they differ in white space, or further on
            texts = [self._compared(case.expected), self._compared(case.output)]
            place = next(place for place, (one, other) in enumerate(zip_longest(*texts)) if one != other)
            wanted, got = (repr(text[place : place + 40]) for text in texts)
            return Score(0.0, f"From character {place + 1}, expected {wanted}, and got {got}.")
        return Score(0.0, f"Expected “{wanted}”, and got “{got}”.")

    def _compared(self, text: str) -> str:
        text = text.strip() if self.strip_whitespace else text
        return text if self.case_sensitive else text.casefold()


class RegexMatchMetric(TextMetric):
    """1 if the pattern is found in the output; else 0. Under the name `pattern_match`, it must match all of it."""

    key, aliases = "regex_match", ("pattern_match",)
    positional = ("pattern", "ignore_case", "threshold")

    pattern: Annotated[str, Field(min_length=1)] = param("A regular expression.")
    ignore_case: bool = param("Take capitals and small letters as the same.", default=False)
    full_match: bool = param("Match the whole output, less white space at its ends.", default=False)

    def prepare(self, given: dict[str, Any]) -> None:
        import regex

        try:
            self._compiled = regex.compile(self.pattern, regex.IGNORECASE if self.ignore_case else 0)
        except regex.error as error:
            raise InputError(f"Invalid 'pattern' for regex_match: {error}.") from error

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        find, text = (
            (self._compiled.fullmatch, case.output.strip()) if self.full_match else (self._compiled.search, case.output)
        )
        try:
            found = find(text, timeout=SECONDS_TO_MATCH)
        except TimeoutError as error:
            raise CaseError(f"the pattern took over {SECONDS_TO_MATCH} s on this output; simplify it") from error
        if not found:
            return Score(0.0, f"{'The output does not match' if self.full_match else 'Nothing matches'} {self.pattern}")
        return Score(1.0, f"“{excerpt(found[0])}” matches.")


class PatternMatchMetric(RegexMatchMetric):
    title = "Pattern Match"

    full_match: bool = param("Match the whole output, less white space at its ends.", default=True)


class LengthCheckMetric(TextMetric):
    """1 if the output's length is within the bounds, ends included; else 0."""

    key = "length_check"

    min_length: Annotated[int, Field(ge=0)] = param("The shortest that passes.", default=0)
    max_length: Annotated[int, Field(ge=0)] = param("The longest that passes.", default=10_000)
    unit: Literal["chars", "words"] = param("Words are split at white space.", default="chars")

    def prepare(self, given: dict[str, Any]) -> None:
        if self.min_length > self.max_length:
            raise InputError(f"length_check has a min_length above its max_length of {self.max_length}.")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        length = len(case.output.split() if self.unit == "words" else case.output)
        reason = f"The output has {length} {self.unit}; {self.min_length} to {self.max_length} are allowed."
        return Score(float(self.min_length <= length <= self.max_length), reason)


class ContainsMetric(TextMetric):
    """Whether the output holds any, all or none of the keywords. In mode `all`, the score is the share found."""

    key = "contains"
    positional = ("keywords", "mode")

    keywords: Names = param("What to look for, inside words too.")
    mode: Literal["any", "all", "none"] = param("How many of them must be there.", default="any")
    case_sensitive: bool = param("Tell capitals from small letters.", default=False)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        fold = str if self.case_sensitive else str.casefold
        output = fold(case.output)
        groups: dict[str, list[str]] = {"found": [], "missing": []}
        findings = []
        for number, keyword in enumerate(self.keywords, 1):
            label = "found" if (present := fold(keyword) in output) else "missing"
            groups[label].append(keyword)
            findings.append(Finding(f"keyword {number}", keyword, label, float(present != (self.mode == "none"))))
        share = len(groups["found"]) / len(self.keywords)
        reason = " ".join(f"{label.title()}: {', '.join(words)}." for label, words in groups.items() if words)
        return Score({"any": float(share > 0), "all": share, "none": float(share == 0)}[self.mode], reason, findings)
