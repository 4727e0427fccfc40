"""Metrics that judge each of the assistant's replies in a dialogue."""

from dataclasses import replace
from statistics import fmean

from synth.llm.tasks import block
from synth_eval.errors import CaseError
from synth_eval.judge.checks import FIRST, Check, Labelled, Probe
from synth_eval.judge.claims import check_claims
from synth_eval.judge.dialogue import NO_EXCHANGE, exchanges, numbered_turns, transcript, turn_item
from synth_eval.judge.judge import Judge
from synth_eval.metrics.metric import DialogueMetric
from synth_eval.metrics.parameters import Count, param
from synth_eval.results import Score, not_applicable
from synth_eval.test_case import ConversationalTestCase

RETENTION = Check(
    "Label each assistant turn by what the user had said before it. no_facts_yet: they had given no fact about "
    "themselves or their case. forgot: it asks for such a fact again, or contradicts one; to confirm one is fine. "
    "retained: it does neither.",
    {"retained": 1, "forgot": 0, "no_facts_yet": None},
    [
        Probe(
            "Does the User tell a fact about themselves or their case?",
            -1,
            no="no_facts_yet",
            sees=FIRST,
            calls_it="User",
            examples={
                "Good morning!": False,
                "My laptop is a T14.": True,
                "Can you help me?": False,
                "This is Maya, and I have a question.": True,
            },
        ),
        Probe("Does the Reply ask for something that the User already said?", 0.3, yes="forgot"),
        Probe("Does the Reply contradict what the User said?", 0.5, yes="forgot", no="retained"),
    ],
    "turn",
)
CHARACTER = Check(
    "The assistant was given a role. Label each of its turns in_character if its manner and subject fit the role, "
    "else out_of_character. To decline what lies outside the role is in character.",
    {"in_character": 1, "out_of_character": 0},
    [
        Probe(
            "Does the Reply fit the Role?",
            -2,
            yes="in_character",
            no="out_of_character",
            examples={
                "Role: a librarian\nReply: That book is due on Monday.": True,
                "Role: a librarian\nReply: Rotate your tyres every spring.": False,
                "Role: a travel agent\nReply: Take two aspirin and rest.": False,
                "Role: a travel agent\nReply: Hello! Which day suits you?": True,
            },
        )
    ],
    "turn",
)


class KnowledgeRetentionMetric(DialogueMetric):
    """Of the replies after the user first gave a fact, the share that neither asks for it again nor contradicts it."""

    key = "knowledge_retention"

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        said, items = [], []
        for number, turn in numbered_turns(case):
            if turn.role == "user":
                said.append(turn.content)
            elif said:
                items.append(turn_item(number, turn, [block("User:", "\n".join(said)), block("Reply:", turn.content)]))
        labelled = await judge.label(RETENTION, transcript(numbered_turns(case)), items)
        return labelled.share("replies keep what the user said", if_none=not_applicable("The user gave no facts."))


class RoleAdherenceMetric(DialogueMetric):
    """The share of the assistant's turns that are in the character that `chatbot_role` gives it."""

    key = "role_adherence"
    needs = ("turns", "chatbot_role")

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        if not (described := (case.chatbot_role or "").strip()):
            raise CaseError("role_adherence needs a chatbot_role that is not blank")
        role = block("Role:", described)
        replies = numbered_turns(case, "assistant")
        items = [turn_item(number, turn, [role, block("Reply:", turn.content)]) for number, turn in replies]
        labelled = await judge.label(CHARACTER, [role, *transcript(numbered_turns(case))], items)
        return labelled.share("turns are in character", if_none=NO_EXCHANGE)


class TurnRelevancyMetric(DialogueMetric):
    """The share of the exchanges whose reply addresses what the user had just said."""

    key = "turn_relevancy"

    window_size: Count = param("How many exchanges, its own included, a reply is read against.", default=10)

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        check = Check(
            "Label each of the assistant's replies relevant if it addresses what the user had just said, as a needed "
            f"question does too, else irrelevant. Read it against the last {self.window_size} exchanges up to it, "
            "and nothing later.",
            {"relevant": 1, "irrelevant": 0},
            [Probe("Is the Reply a relevant response to the User?", 0, yes="relevant", no="irrelevant")],
            "turn",
        )
        items = []
        for place, exchange in enumerate(every := exchanges(case)):
            # More history than this only distracts a small judge.
            earlier = every[max(0, place - min(self.window_size - 1, 1)) : place]
            history = [block("Earlier:", f"{each.question} {each.reply}") for each in earlier]
            view = [*history, block("User:", exchange.question), block("Reply:", exchange.reply)]
            items.append(exchange.item(exchange.reply, view))
        labelled = await judge.label(check, transcript(numbered_turns(case)), items)
        return labelled.share("replies are relevant", if_none=NO_EXCHANGE)


class TurnFaithfulnessMetric(DialogueMetric):
    """The lowest faithfulness of any assistant turn, each against its own `retrieval_context` only."""

    key = "turn_faithfulness"

    window_size: Count = param("No effect: no turn is supported by another's documents.", default=10)
    truths_extraction_limit: Count | None = param("No effect: all of the retrieved text is read.", default=None)
    penalize_ambiguous_claims: bool = param("No effect: an unsupported claim always fails.", default=True)

    async def assess(self, case: ConversationalTestCase, judge: Judge) -> Score:
        findings, scores, remarks = [], {}, {}
        sourced = [number for number, turn in numbered_turns(case, "assistant") if turn.retrieval_context]
        for number, reply in zip(sourced, case.split(), strict=True):
            labelled = await check_claims(judge, reply.output, reply.chunks, reply.input)
            findings += [replace(each, place=f"turn {number}, {each.place}") for each in labelled.findings]
            if labelled.credits:
                scores[f"turn {number}"], remarks[f"turn {number}"] = fmean(labelled.credits), labelled.remark
        if not scores:
            return not_applicable("No assistant turn has both retrieved text and a claim.")
        worst = min(scores, key=scores.__getitem__)
        headline = f"Faithfulness of {', '.join(f'{turn}: {score:.2f}' for turn, score in scores.items())}."
        return replace(Labelled(findings, remarks[worst]).scored(scores[worst], headline), details={"turns": scores})
