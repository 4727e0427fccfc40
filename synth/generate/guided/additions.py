"""Rewrites that add to the draft something which was kept from its writer."""

from synth.generate.candidate import Candidate
from synth.generate.cues import conditional, specific_detail
from synth.generate.guided.frames import in_frame
from synth.generate.rewrites import Rewrite, Rewritten, Worded
from synth.generate.roles import Prompt
from synth.llm.tasks import Task, line


def _with_condition(candidate: Candidate) -> Prompt[Rewritten]:
    split = conditional(candidate.facts[0].text)
    assert split
    candidate.steps[-1].added = split.part
    return [line("Draft:", candidate.question), line("Condition:", split.part)], Worded


def _supposing(candidate: Candidate) -> Prompt[Rewritten]:
    lines, _ = _with_condition(candidate)
    return lines, in_frame("Suppose .... (What|Who|Where|When|Which|How)(| ...) (would|could|should) ...?")


def _with_detail(candidate: Candidate) -> Prompt[Rewritten]:
    split = specific_detail(candidate.facts[0].text)
    assert split
    candidate.steps[-1].added = split.part
    lines = [line("Fact:", candidate.facts[0].text), line("Draft:", candidate.question), line("Detail:", split.part)]
    return lines, Worded


def _both_questions(candidate: Candidate) -> Prompt[Rewritten]:
    candidate.steps[-1].added = candidate.second_draft
    return [line("First:", candidate.question), line("Second:", candidate.second_draft)], Worded


_CLOSED = "Draft: Where can I return library books?\nCondition: when you find us closed"
_LONG_BOAT = "Draft: What is the harbour's nightly fee?\nCondition: For boats longer than 12 metres"

WITH_CONDITION = Rewrite(
    Task(
        "Rewrite the Draft as one question that opens with the Condition. Keep the subject, and add nothing else.",
        examples=[
            (_CLOSED, {"question": "If I find the library closed, where can I return my books?"}),
            (_LONG_BOAT, {"question": "For a boat longer than 12 metres, what is the harbour's nightly fee?"}),
        ],
        temperature=0.3,
    ),
    _with_condition,
)

SUPPOSING = Rewrite(
    Task(
        "Rewrite the Draft as a what-if in which the Condition has come about. Keep the subject, and add nothing else.",
        examples=[
            (_CLOSED, {"question": "Suppose I found the library closed. Where could I return my books?"}),
            (
                _LONG_BOAT,
                {"question": "Suppose my boat were longer than 12 metres. What would the harbour's nightly fee be?"},
            ),
        ],
        temperature=0.3,
    ),
    _supposing,
)

WITH_DETAIL = Rewrite(
    Task(
        "Make the Draft more specific by putting in the Detail, as the Fact uses it. It must ask for the same thing.",
        examples=[
            (
                "Fact: Hazardous waste, such as engine oil, goes in the red tank.\n"
                "Draft: Where does hazardous waste go in the harbour?\nDetail: engine oil",
                {"question": "Where does engine oil go in the harbour?"},
            ),
            (
                "Fact: The guild opened a library in Bergen with 400 books.\n"
                "Draft: How many books did the guild's library open with?\nDetail: in Bergen",
                {"question": "How many books did the guild's library in Bergen open with?"},
            ),
        ],
        temperature=0.3,
    ),
    _with_detail,
)

BOTH_QUESTIONS = Rewrite(
    Task(
        "Join the two questions into one sentence that asks both. Keep their subjects and conditions, and add nothing.",
        examples=[
            (
                "First: For how many nights can a visitor berth be booked?\nSecond: Where is a visitor berth paid for?",
                {"question": "For how many nights can a visitor berth be booked, and where is it paid for?"},
            ),
        ],
        temperature=0.3,
    ),
    _both_questions,
)
