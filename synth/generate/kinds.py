"""The kinds of question: what each label claims, and how a writer is asked to earn it."""

from collections.abc import Iterable
from dataclasses import dataclass

from synth.llm.tasks import Task, line
from synth.model.config import CustomEvolution, Evolution


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    definition: str
    rewrite: Task | None = None
    worked: bool = False
    """Whether its answer is worked out, and so is not in the text word for word."""


_ALWAYS = (
    "The question names its subject, makes sense to someone who has never seen the text, and hides its answer. "
    "Names aside, it is in a user's own words and not the text's."
)
_BERTHS = "Topic: Harbour rules > Visitor berths\nFact: They can be booked for at most 14 nights.\n"
_HOW_LONG = "Draft: How long can a visitor berth be booked for?"


def _rewrite(instructions: str, shown: str, twist: str, question: str, answer: str) -> Task:
    example = {"twist": twist, "question": question, "answer": answer}
    return Task(f"Rewrite the Draft {instructions} {_ALWAYS}", [(shown, example)], temperature=0.4)


_BUILT_IN = (
    Kind(Evolution.DIRECT, "a plain question"),
    Kind(
        Evolution.REASONING,
        "a question whose answer must be worked out, not just looked up",
        _rewrite(
            "so that its answer must be worked out from the text and cannot be copied from it. The twist is the step "
            "to take: apply a rule to a concrete case that you invent, calculate, or combine two statements. "
            "The text must settle the answer.",
            _BERTHS + _HOW_LONG,
            "compare three weeks with the limit",
            "I plan to keep my boat in the harbour for three weeks. Will a visitor berth cover my stay?",
            "No, the limit is 14 nights.",
        ),
        worked=True,
    ),
    Kind(
        Evolution.MULTICONTEXT,
        "a question that needs each of its texts, so that none alone answers it",
        _rewrite(
            "so that it needs both Facts and neither answers it alone. The twist is what the second Fact adds. "
            "Chain the Facts where one leads to the other; else compare or join them.",
            "Topic: Harbour rules > Visitor berths\nFact: Visitors moor on the east quay.\n"
            "Topic: Utilities\nFact: Shore power on the east quay is 16 amps.\n"
            "Draft: Where in the harbour do visitors moor?",
            "the east quay's shore power",
            "What shore power can I get where the harbour's visitors moor?",
            "16 amps, on the east quay",
        ),
    ),
    Kind(
        Evolution.CONSTRAINED,
        "a question with a condition on which the answer depends",
        _rewrite(
            "so that it is limited by a condition. The twist is that condition (who, when or in which case), copied "
            "from the text; the answer must depend on it.",
            "Topic: Harbour rules > Fees\nFact: The nightly fee is $30, or $45 for boats longer than 12 metres.\n"
            "Draft: What is the harbour's nightly fee?",
            "for boats longer than 12 metres",
            "For a boat longer than 12 metres, what does a night in the harbour cost?",
            "$45",
        ),
    ),
    Kind(
        Evolution.CONCRETIZING,
        "a question about one specific thing or instance, not a general idea",
        _rewrite(
            "so that a general idea in it gives way to a specific one. The twist is the specific thing, place, time "
            "or instance, which the text must plainly cover.",
            "Topic: Harbour rules > Waste\nFact: Hazardous waste, such as engine oil, goes in the red tank.\n"
            "Draft: Where does the harbour take hazardous waste?",
            "engine oil",
            "Where in the harbour can I get rid of a can of old engine oil?",
            "In the red tank",
        ),
    ),
    Kind(
        Evolution.COMPARATIVE,
        "a question that asks to compare two things",
        _rewrite(
            "so that it compares two things that the text describes in the same respect. The twist is the second "
            "thing. Both sides of the comparison must be in the text.",
            _BERTHS + "Fact: Buoys can be booked for 5 nights.\n" + _HOW_LONG,
            "a buoy",
            "Which lets me stay in the harbour longer, a visitor berth or a buoy, and by how much?",
            "A visitor berth, by 9 nights",
        ),
        worked=True,
    ),
    Kind(
        Evolution.HYPOTHETICAL,
        "a what-if question about a supposed situation",
        _rewrite(
            "as a what-if. The twist is a situation that you suppose, whose outcome follows from the text with no "
            "guessing.",
            _BERTHS + _HOW_LONG,
            "a storm keeps me in port past the limit",
            "Suppose a storm kept me in the harbour for 20 days. Could I stay booked at a visitor berth throughout?",
            "No, only for 14 nights.",
        ),
        worked=True,
    ),
    Kind(
        Evolution.IN_BREADTH,
        "a question on a subject near that of the First question, which asks for another fact",
        _rewrite(
            "so that it moves on to the neighbouring subject of the Fact, as the same user might ask next. The twist "
            "is the new subject. The Fact alone must answer it.",
            "Topic: Harbour rules > Showers\nFact: Tokens are sold at the fuel dock.\n" + _HOW_LONG,
            "showers for visitors",
            "I am visiting the harbour. Where do I pay for a shower?",
            "At the fuel dock",
        ),
    ),
    Kind(
        Evolution.UNANSWERABLE,
        "a question that a user could well ask about the Text's subject",
        _rewrite(
            "into a near miss: the same subject, but a detail that the text never gives, neither outright nor by "
            "implication. The twist is that detail. Assume nothing false, and leave the answer empty.",
            _BERTHS + _HOW_LONG,
            "how early one can book",
            "How far in advance can a visitor berth in the harbour be booked?",
            "",
        ),
    ),
)
KINDS = {str(kind.name): kind for kind in _BUILT_IN}


def kinds_with(custom: Iterable[Evolution | CustomEvolution]) -> dict[str, Kind]:
    return KINDS | {each.name: _custom(each) for each in custom if isinstance(each, CustomEvolution)}


def _custom(evolution: CustomEvolution) -> Kind:
    instructions = (
        f"Rewrite the Draft as this says: {evolution.instruction}\n"
        f"The twist is the change that you make. The text must settle the answer. {_ALWAYS}"
    )
    definition = line("a question that follows this instruction:", evolution.instruction)
    return Kind(evolution.name, definition, Task(instructions, temperature=0.4))
