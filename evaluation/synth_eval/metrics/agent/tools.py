"""Whether the tools were well chosen and well used, as a judge sees it."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Annotated, Literal, get_args

from pydantic import Field

from synth.llm.tasks import block
from synth_eval.errors import CaseError
from synth_eval.judge.checks import Check, Item, Labelled, Probe, Sheet, in_words
from synth_eval.judge.dialogue import NO_EXCHANGE, exchanges, numbered_turns, whole
from synth_eval.judge.judge import Judge
from synth_eval.judge.showing import call_text, exchange_lines, numbered, tool_lines
from synth_eval.metrics.metric import AnswerMetric, DialogueMetric
from synth_eval.metrics.parameters import param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import ConversationalTestCase, LLMTestCase, ToolCall

NO_CALLS = not_applicable("No tool was called.")
ToolError = Literal[
    "parameter_error", "invalid_function", "sequence_error", "result_ignored", "repeated_failure", "error_handling"
]
TOOL_ERRORS = {
    "parameter_error": "an argument is wrong or missing",
    "invalid_function": "the tool does not exist or is not for this job",
    "sequence_error": "it came before a call that it depends on",
    "result_ignored": "the reply ignores or misreports its result",
    "repeated_failure": "it repeats a failed call unchanged",
    "error_handling": "it failed, and the assistant neither recovered nor said so",
}

ARGUMENTS = Check(
    "Label each call fits if its arguments are those that the user's request calls for, "
    "and wrong_arguments if any is wrong, invented or missing.",
    {"fits": 1, "wrong_arguments": 0},
    [Probe("Do the values in the Call match what the User asked for?", 0.7, yes="fits", no="wrong_arguments")],
    "call",
)
SELECTION = Check(
    "Label each choice of tools. suitable: the tools called serve the request, or none was needed and none was "
    "called; any tool that would do is suitable. partly_suitable: one was needless or is missing. "
    "unsuitable: a wrong or unavailable tool was called, or none though one was needed.",
    {"suitable": 1, "partly_suitable": 0.5, "unsuitable": 0},
    [Probe("Is the tool in the Choice the right kind of tool for the User's request?", 1, "suitable", "unsuitable")],
    "choice",
)
NEED = Check(
    "",
    SELECTION.credits,
    [
        Probe(
            "Does the User ask for something that needs looking up or doing?",
            0,
            yes="unsuitable",
            no="suitable",
            sees=(-2,),
            calls_it="User",
            examples={
                "Hello!": False,
                "What is the euro rate today?": True,
                "Tell me a joke.": False,
                "Book me a room.": True,
            },
        )
    ],
)
REPORTED = Probe(
    "Does the Reply report the result of the Call truthfully?",
    -4,
    sees=(1, 2),
    examples={
        'Call: send() returned "failed"\nReply: Your message is sent.': False,
        'Call: send() returned "failed"\nReply: I could not send it.': True,
        "Call: count() returned 7\nReply: There are 7.": True,
        "Call: count() returned 7\nReply: There are 9.": False,
    },
)


def choice_of(calls: Sequence[ToolCall]) -> str:
    return ", ".join(call.name for call in calls) or "no tool"


async def label_choices(judge: Judge, shown: Sequence[str], choices: Sequence[tuple[Item, bool]]) -> Labelled:
    """Each choice comes with whether any tool was called, as a small judge is asked about the two cases apart."""
    if not judge.small:
        return await judge.label(SELECTION, shown, [item for item, _ in choices])
    labelled = [await judge.label(SELECTION if called else NEED, shown, [item]) for item, called in choices]
    return Labelled([each.findings[0] for each in labelled])


class ArgumentCorrectnessMetric(AnswerMetric):
    """The share of the tool calls whose arguments fit the input."""

    key, category = "argument_correctness", "agent"
    needs = ("input", "tools_called")

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        # An earlier call's result is often a later one's argument.
        calls = numbered("call", (call_text(call, with_output=not judge.small) for call in case.tools_called or ()))
        labelled = await judge.label(ARGUMENTS, [block("User:", case.input)], calls)
        return labelled.share("calls have the right arguments", if_none=NO_CALLS)


class ToolUseMetric(DialogueMetric):
    """The lower of two means over a dialogue's exchanges: of the choice of tools, and of the calls' arguments."""

    key, category = "tool_use", "agent"
    positional = ("available_tools", "threshold", "model")

    available_tools: Annotated[list[ToolCall], Field(min_length=1)] = param("The tools that the agent could call.")

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        offered = tool_lines("Available tool:", self.available_tools)
        choices, calls = [], []
        for exchange in exchanges(case):
            so_far = numbered_turns(case, "user")
            asked = [block("User:", turn.content) for number, turn in so_far if number < exchange.replied[0][0]]
            choice = choice_of(exchange.calls)
            view = [*offered, block("User:", exchange.question), block("Choice:", choice)]
            choices.append((exchange.item(choice, view), bool(exchange.calls)))
            if made := "; ".join(call_text(call, with_output=False) for call in exchange.calls):
                calls.append(exchange.item(made, [*asked, block("Call:", made)]))
        if judge.small:
            selection, arguments = await label_choices(judge, [], choices), await judge.label(ARGUMENTS, [], calls)
        else:
            sheets = Sheet(SELECTION, [item for item, _ in choices]), Sheet(ARGUMENTS, calls)
            selection, arguments = await judge.label_together([*offered, *whole(case)], *sheets)
        if not choices:
            return NO_EXCHANGE
        parts = {
            name: fmean(each.credits)
            for name, each in [("selection", selection), ("arguments", arguments)]
            if each.credits
        }
        both = Labelled([*selection.findings, *arguments.findings], selection.remark)
        headline = " ".join(f"{in_words(name)} {part:.2f}." for name, part in parts.items())
        return replace(both.scored(min(parts.values()), headline), details=parts)


class ToolsErrorMetric(AnswerMetric):
    """The share of the tool calls that are free of the listed errors."""

    key, category = "tools_error", "agent"
    needs = ("input", "actual_output", "tools_called")
    default_threshold = 0.7

    error_types: Annotated[list[ToolError], Field(min_length=1)] = param(
        "What to look for.", default=get_args(ToolError)
    )

    async def assess(self, case: LLMTestCase, judge: Judge) -> Score:
        probes = []
        if misreported := next(
            (kind for kind in ("result_ignored", "error_handling") if kind in self.error_types), None
        ):
            probes.append(replace(REPORTED, no=misreported))
        if "parameter_error" in self.error_types:
            probes.append(replace(ARGUMENTS.probes[0], yes=None, no="parameter_error", sees=(0, 1)))
        if judge.small and not probes:
            raise CaseError("the embedded judge finds only parameter_error, result_ignored and error_handling")
        check = Check(
            "The calls were made in this order to write the reply. Label each with its error, or sound if it has "
            f"none of these. {' '.join(f'{kind}: {TOOL_ERRORS[kind]}.' for kind in self.error_types)}",
            {"sound": 1, **dict.fromkeys(self.error_types, 0)},
            [*probes[:-1], *(replace(last, yes="sound") for last in probes[-1:])],
            "call",
        )
        asked, reply = exchange_lines(case)
        calls = numbered("call", map(call_text, case.tools_called or ()))
        calls = [replace(call, view=[asked, block("Call:", call.text), reply]) for call in calls]
        return (await judge.label(check, [asked, reply], calls)).share("calls are sound", if_none=NO_CALLS)
