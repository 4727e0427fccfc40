"""The help that code gives the embedded model as a writer."""

import pytest

from synth.generate.critic.claim import Claim
from synth.generate.critic.hops import joined_questions
from synth.generate.cues import key_figure, without_hedges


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
