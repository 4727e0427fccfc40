"""Compare the tool calls made with those expected."""

from collections.abc import Sequence
from typing import Any

from synth.llm.tasks import block
from synth_eval.judge.checks import Item, Labelled, excerpt
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import call_text, tool_lines
from synth_eval.metrics.agent.tools import choice_of, label_choices
from synth_eval.metrics.metric import AnswerMetric
from synth_eval.metrics.parameters import param
from synth_eval.results import Finding, Score
from synth_eval.test_case import LLMTestCase, ToolCall, ToolCallParams

Pair = tuple[int, int]
"""The places of an expected call and of the call that is matched to it."""
Credits = Sequence[Sequence[float]]


class ToolCorrectnessMetric(AnswerMetric):
    """The share of the expected tool calls that were made. Each call counts once, and extra calls cost nothing."""

    key, category = "tool_correctness", "agent"
    needs = ("tools_called", "expected_tools")
    positional = ("available_tools", "threshold", "evaluation_params", "model")
    judged = False

    evaluation_params: list[ToolCallParams] = param("What must agree beside the name.", default=())
    should_exact_match: bool = param("Score 1 only if the two lists agree call by call.", default=False)
    should_consider_ordering: bool = param("Count only calls made in the expected order.", default=False)
    available_tools: list[ToolCall] | None = param(
        "Also have a judge rate the choice among these; the lower score counts.", default=None
    )

    @property
    def needs_judge(self) -> bool:
        return bool(self.available_tools)

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        called = case.tools_called or []
        score = self._compared(case.expected_tools or [], called)
        if not self.available_tools:
            return score
        shown = [*tool_lines("Available tool:", self.available_tools), block("User:", case.input)]
        choice = await label_choices(judge, shown, [(Item("choice of tools", choice_of(called)), bool(called))])
        parts = {"match": score.value or 0.0, "selection": choice.credits[0]}
        reason = choice.scored(parts["selection"], score.reason).reason
        return Score(min(parts.values()), reason, [*score.findings, *choice.findings], parts)

    def _compared(self, expected: Sequence[ToolCall], called: Sequence[ToolCall]) -> Score:
        credits = [[self._credit(wanted, made) for made in called] for wanted in expected]
        if self.should_exact_match:
            pairs = [(place, place) for place in range(min(len(expected), len(called))) if credits[place][place] == 1]
        else:
            pairs = (_in_order if self.should_consider_ordering else _best_first)(credits)
        earned, used = {wanted: credits[wanted][made] for wanted, made in pairs}, {made for _, made in pairs}
        findings = [
            Finding(f"expected call {place + 1}", call_text(call), _label(earned.get(place, 0)), earned.get(place, 0))
            for place, call in enumerate(expected)
        ]
        extra = {place: call for place, call in enumerate(called) if place not in used}
        findings += [Finding(f"call {place + 1}", call_text(call), "extra", None) for place, call in extra.items()]
        if self.should_exact_match or not expected:
            value = float(len(pairs) == len(expected) == len(called))
        else:
            value = sum(earned.values()) / len(expected)
        manner = " in order" if self.should_exact_match or self.should_consider_ordering else ""
        remark = f"Extra calls: {excerpt(choice_of(list(extra.values())), 300)}." if extra else ""
        return Labelled(findings, remark).scored(
            value, f"{len(pairs)} of {len(expected)} expected calls were made{manner}."
        )

    def _credit(self, wanted: ToolCall, made: ToolCall) -> float:
        if (wanted.name, wanted.type) != (made.name, made.type):
            return 0.0
        if ToolCallParams.OUTPUT in self.evaluation_params and not _same(wanted.output, made.output):
            return 0.0
        if ToolCallParams.INPUT_PARAMETERS in self.evaluation_params:
            return _agreement(wanted.input_parameters or {}, made.input_parameters or {})
        return 1.0


def _label(credit: float) -> str:
    return "made" if credit == 1 else "other_arguments" if credit else "missing"


def _same(wanted: Any, made: Any) -> bool:
    """To Python, True equals 1."""
    return bool(wanted == made) and isinstance(wanted, bool) == isinstance(made, bool)


def _agreement(wanted: Any, made: Any) -> float:
    if not (isinstance(wanted, dict) and isinstance(made, dict) and (keys := wanted.keys() | made.keys())):
        return float(_same(wanted, made))
    return sum(_agreement(wanted[key], made[key]) for key in wanted if key in made) / len(keys)


def _best_first(credits: Credits) -> list[Pair]:
    """The closest matches are settled first, so that a loose one cannot take the call that another fits exactly."""
    ranked = sorted(
        (-credit, wanted, made) for wanted, row in enumerate(credits) for made, credit in enumerate(row) if credit
    )
    matches: dict[int, int] = {}
    used = set()
    for _, wanted, made in ranked:
        if wanted not in matches and made not in used:
            matches[wanted] = made
            used.add(made)
    return list(matches.items())


def _in_order(credits: Credits) -> list[Pair]:
    """The common subsequence with the most credit."""
    nothing: tuple[float, tuple[Pair, ...]] = (0.0, ())
    above = [nothing] * (len(credits[0]) + 1 if credits else 1)
    for wanted, row in enumerate(credits):
        best = [nothing]
        for made, credit in enumerate(row):
            total, pairs = above[made]
            matched = [(total + credit, (*pairs, (wanted, made)))] if credit else []
            best.append(max([best[-1], above[made + 1], *matched], key=lambda option: option[0]))
        above = best
    return list(above[-1][1])
