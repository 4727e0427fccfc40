"""Which guided rewrite a sentence offers for a kind."""

from synth.generate.candidate import Candidate
from synth.generate.cues import conditional, event_year, is_dated, limit, specific_detail
from synth.generate.guided.additions import BOTH_QUESTIONS, SUPPOSING, WITH_CONDITION, WITH_DETAIL
from synth.generate.guided.arithmetic import WHAT_IS_LEFT, YEARS_BETWEEN
from synth.generate.guided.departures import NEAR_MISS, NEIGHBOUR
from synth.generate.guided.naming import WHICH_OF_TWO, YEARS_LATER
from synth.generate.rewrites import Rewrite
from synth.model.config import Evolution


def guided_rewrite(candidate: Candidate, kind: str) -> Rewrite | None:
    """None where code finds no material."""
    fact = candidate.facts[0].text
    # The others start again from the sentence, and would undo an earlier rewrite.
    is_first = not candidate.steps
    offers: dict[str, list[tuple[object, Rewrite]]] = {
        Evolution.CONSTRAINED: [(conditional(fact), WITH_CONDITION)],
        Evolution.CONCRETIZING: [(specific_detail(fact), WITH_DETAIL)],
        Evolution.HYPOTHETICAL: [(conditional(fact), SUPPOSING), (is_first and is_dated(fact), YEARS_LATER)],
        Evolution.REASONING: [(is_first and limit(fact), WHAT_IS_LEFT), (is_first and event_year(fact), YEARS_BETWEEN)],
        Evolution.MULTICONTEXT: [(is_first, BOTH_QUESTIONS)],
        Evolution.COMPARATIVE: [(is_first, WHICH_OF_TWO)],
        Evolution.IN_BREADTH: [(is_first, NEIGHBOUR)],
        Evolution.UNANSWERABLE: [(is_first, NEAR_MISS)],
    }
    return next((rewrite for material, rewrite in offers.get(kind, []) if material), None)
