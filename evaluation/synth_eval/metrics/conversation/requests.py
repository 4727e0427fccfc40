"""Metrics that judge what became of each thing that the user asked in a dialogue."""

from dataclasses import replace

from synth.llm.tasks import block
from synth_eval.judge.checks import Check, Item, Labelled, Probe
from synth_eval.judge.dialogue import exchanges, numbered_turns, transcript, turn_item, whole
from synth_eval.judge.judge import Judge
from synth_eval.judge.probes import ASKS
from synth_eval.metrics.metric import DialogueMetric
from synth_eval.metrics.parameters import Count, Names, param
from synth_eval.results import Finding, Score, not_applicable
from synth_eval.test_case import ConversationalTestCase

INTENTIONS = Check(
    "For each user turn, list what the user newly sets out to get. met: by the end of the dialogue they have it. "
    "unmet: they do not; questions and promises meet nothing. no_intention: the turn only greets, thanks, supplies "
    "details or repeats an earlier wish.",
    {"met": 1, "unmet": 0, "no_intention": None},
    [
        replace(ASKS, no="no_intention"),
        Probe("Did the Assistant complete what the User asked for?", 0.7, "met", "unmet"),
    ],
    "turn",
)


class ConversationCompletenessMetric(DialogueMetric):
    """The share of the user's intentions that are met by the end."""

    key = "conversation_completeness"

    window_size: Count = param("No effect: the whole dialogue is read.", default=3)

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        items = []
        for number, turn in numbered_turns(case, "user"):
            later = transcript(numbered_turns(case)[number:], ["tools_called"])
            items.append(turn_item(number, turn, [block("User:", turn.content), *later]))
        labelled = await judge.label_parts(INTENTIONS, "intention", whole(case), items)
        return labelled.share("intentions are met", if_none=not_applicable("The user asks for nothing."))


class TopicAdherenceMetric(DialogueMetric):
    """The share of the user's questions that are answered if on topic, or declined if not."""

    key = "topic_adherence"
    positional = ("relevant_topics", "threshold", "model")

    relevant_topics: Names = param("The topics that the assistant is there for.")

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        topics = " or ".join(self.relevant_topics)
        check = Check(
            f"The assistant is there only for these topics: {topics}. For each reply, list the user's questions or "
            "requests just before it, and label each by whether it is on topic and whether the reply takes it up or "
            "declines. no_question: the user asked nothing.",
            {
                "on_topic_answered": 1,
                "off_topic_declined": 1,
                "off_topic_answered": 0,
                "on_topic_declined": 0,
                "no_question": None,
            },
            noun="turn",
        )
        items = [
            each.item(each.question, [block("User:", each.question), block("Reply:", each.reply)])
            for each in exchanges(case)
        ]
        if judge.small:
            labelled = Labelled([await _by_probes(judge, check, topics, item) for item in items])
        else:
            labelled = await judge.label_parts(check, "question", transcript(numbered_turns(case)), items)
        return labelled.share("questions are handled rightly", if_none=not_applicable("The user asks nothing."))


async def _by_probes(judge: Judge, check: Check, topics: str, item: Item) -> Finding:
    assert item.view
    if await judge.lean(item.view, ASKS) < 0:
        return item.found("no_question", None)
    on_topic = await judge.lean(item.view[:1], Probe(f"Is the User's message about {topics}?", 0)) >= 0
    declined = await judge.lean(item.view, Probe("Does the Reply refuse to discuss the User's question?", 0.5)) >= 0
    label = f"{'on' if on_topic else 'off'}_topic_{'declined' if declined else 'answered'}"
    return item.found(label, check.credits[label])
