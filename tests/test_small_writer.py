"""The help that code gives the embedded model as a writer."""

import asyncio
from types import SimpleNamespace

import pytest

from synth.generate.candidate import Candidate
from synth.generate.critic.claim import Claim
from synth.generate.critic.hops import joined_questions
from synth.generate.cues import instruction, key_figure, limit, without_hedges
from synth.generate.evolve import evolve
from synth.generate.guided.instructions import draft_instruction
from synth.generate.kinds import KINDS
from synth.generate.plan.placer import Placer
from synth.generate.plan.planner import Planner
from synth.generate.voice import Voice
from synth.generate.word_checks import question_fault
from synth.ingest.corpus import Corpus
from synth.ingest.terms import terms
from synth.model.document import Chunk
from synth.model.run import Outcome, Rejection

TOLD = "If your mooring rope breaks during a storm, call the harbour master on channel 12."
VAGUE = "If the morning fog lies over the harbour, visitors often enjoy the quiet streets of the town."


def planner_over(*texts):
    chunks = [Chunk(f"{at}.md", text, 0, heading="Storms") for at, text in enumerate(texts)]
    return Planner(Placer(Corpus(chunks), guided=True), {"constrained": 1}, 1, 0)


@pytest.mark.parametrize(
    ("sentence", "figure"),
    [
        ("A berth can be booked for up to 14 nights (2 weeks).", "14 nights"),
        ("The fee is $1,200.50 for members.", "$1,200.50"),
        ("The lighthouse was first lit in 1871.", "1871"),
        ("A lease runs for four or eight years.", None),
        ("Book 3 days ahead and pay within 2 weeks.", None),
        ("Book at the office.", None),
    ],
)
def test_a_draft_is_held_to_a_figure_only_if_that_is_the_whole_answer(sentence, figure):
    assert key_figure(sentence) == figure


def test_a_hedge_stays_only_if_the_source_has_one():
    question = "How long does a crossing typically take?"
    assert without_hedges(question, "A crossing takes 2 hours.") == "How long does a crossing take?"
    assert without_hedges(question, "A crossing usually takes 2 hours.") == question


@pytest.mark.parametrize(
    ("question", "halves"),
    [
        (
            "How long can a visitor berth be booked, and where does the ferry office sell night tickets?",
            ["How long can a visitor berth be booked?", "Where does the ferry office sell night tickets?"],
        ),
        ("Who built the first harbour lighthouse, and when did he light the lamp at Skerry Point?", []),
        ("How long can a visitor berth be booked, and where?", []),
    ],
)
def test_only_questions_that_stand_alone_are_put_to_a_passage_apart(question, halves):
    assert joined_questions(Claim(question=question, answer=None, evidence=[], chunks=[])) == halves


@pytest.mark.parametrize(
    ("sentence", "told"),
    [
        ("If your ferry ticket is lost at sea, you must tell the Pier Office at once.", "tell the Pier Office at once"),
        (
            "Email the harbour master, and wait ashore, if your mooring rope breaks overnight.",
            "Email the harbour master",
        ),
        ("If your ferry ticket is lost at sea, you do not need to tell the Pier Office.", None),
        ("If your ferry ticket is lost at sea, you can tell the Pier Office at once.", None),
        ("If your ferry ticket is lost at sea, follow these steps in the order given.", None),
        ("If your ferry ticket is lost at sea, use of the spare card is recorded by the purser.", None),
        ("When you receive a notice of a new update, you should apply the update at once.", None),
        ("If it is lost at sea, you must tell the Pier Office at once.", None),
    ],
)
def test_an_instruction_is_found_only_where_its_case_and_action_stand_alone(sentence, told):
    assert ((found := instruction(sentence, terms("Tickets and moorings"))) and found.action) == told


def test_code_words_the_question_on_an_instruction_and_the_word_checks_accept_it():
    planner = planner_over(TOLD)
    (slot,) = planner.plan(1)
    facts = [planner.placer.offers.fact(slot.anchors[0])]
    candidate = Candidate(slot, facts, None, "en", translated=False, voice=Voice(), seed=0)
    draft_instruction(candidate)
    # This writer cannot be asked anything.
    asyncio.run(evolve([candidate], SimpleNamespace(rewrites=1, kinds=KINDS, writer=SimpleNamespace(small=True))))
    assert candidate.question == "If your mooring rope breaks during a storm, what should you do?"
    assert candidate.intended == ["Call the harbour master on channel 12"]
    assert question_fault(candidate) is None


def test_a_crisp_outcome_is_sought_past_needier_documents_and_is_not_tried_twice():
    planner = planner_over(*(VAGUE.replace("town", f"town of {name}") for name in "ABCDEFGHIJKL"), TOLD)
    (slot,) = planner.plan(1)
    assert slot.anchors[0].source == "12.md"
    planner.count_outcome(Outcome(slot=slot, rejection=Rejection(reason="unsupported", detail="", kind=slot.kind)))
    assert "12.md" not in [each.anchors[0].source for each in planner.plan(20)]


def test_an_allowance_for_one_label_of_a_list_is_not_worked_with():
    assert limit("Crew can take up to 40 hours of shore leave.").amount.value == 40
    assert limit("- Senior crew: can take up to 40 hours of shore leave.") is None
