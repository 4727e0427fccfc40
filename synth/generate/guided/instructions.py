"""A constrained question on "if this, do that", worded by code.

Shown the instruction without its case, a small model makes up a subject for its draft. The case is subject enough.
"""

from synth.generate.candidate import Candidate
from synth.generate.cues import Instruction, instruction, key_figure, without_twists
from synth.model.config import Evolution


def _instruction_for(candidate: Candidate) -> Instruction | None:
    """A figure makes the better answer, so a sentence with one is left to the model."""
    if candidate.kind != Evolution.CONSTRAINED or candidate.translated:
        return None
    fact = candidate.facts[0]
    has_figure = key_figure(without_twists(fact.text, [candidate.kind]))
    return None if has_figure else instruction(fact.text, fact.passage.topic_terms)


def draft_instruction(candidate: Candidate) -> None:
    if told := _instruction_for(candidate):
        candidate.reword(f"What {told.modal} you do?")
        candidate.intended = [told.action]


def add_its_case(candidate: Candidate) -> bool:
    """Completes the rewrite that has been begun, if the draft was made here."""
    if len(candidate.steps) > 1 or not (told := _instruction_for(candidate)):
        return False
    candidate.steps[-1].added = told.case
    candidate.reword(f"{told.case[0].upper()}{told.case[1:]}, what {told.modal} you do?")
    return True
