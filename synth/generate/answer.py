"""The expected output, written blind: from the passages and the final question, without the drafter's answer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from synth.generate.candidate import Candidate
from synth.generate.decline import decline
from synth.generate.evidence import settle_evidence
from synth.generate.passage import Passage
from synth.generate.recipe import Recipe
from synth.generate.roles import Prompt
from synth.ingest.terms import terms
from synth.llm.tasks import Task, line
from synth.model.config import Evolution
from synth.sync import together

MOST_CITED = 6

_INSTRUCTIONS = (
    "Answer the Question from the numbered sentences alone. First list the sentences that you need. {how} "
    "Add nothing that was not asked, and do not mention the text. If the sentences do not tell, leave the answer empty."
)

LOOK_UP = Task(
    _INSTRUCTIONS.format(how="Then answer each part of the Question in one short sentence."),
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\n[1] Visitors moor on the east quay.\n"
            "[2] A berth can be booked for at most 14 nights.\n[3] Book at the office.\n"
            "Question: How long can I book a visitor berth for?",
            {"sentences": [2], "answer": "You can book one for at most 14 nights."},
        ),
        (
            "Topic: Library > Printing\n[1] Printers take cards only.\n[2] Posters go to the copy room.\n"
            "Topic: Library > Hours\n[3] The copy room shuts at 4 pm.\n[4] It is on the top floor.\n"
            "Question: Where does the library print posters, and when does that room shut?",
            {
                "sentences": [2],
                "sentences_from_second": [3],
                "answer": "Posters are printed in the copy room. It shuts at 4 pm.",
            },
        ),
    ],
)

WORK_OUT = Task(
    _INSTRUCTIONS.format(
        how="Then, in two sentences, give the rule or fact with its number, and any sum with the conclusion."
    ),
    examples=[
        (
            "Topic: Library > Lost cards\n[1] Cards are personal.\n[2] Report a lost card within 10 days.\n"
            "Question: It has been 4 days since I lost my card. How many days are left to report it?",
            {
                "sentences": [2],
                "answer": "A lost card must be reported within 10 days. 10 - 4 = 6, so 6 days are left.",
            },
        ),
    ],
)

COMPARE = Task(
    _INSTRUCTIONS.format(how="Then give the fact on each side, and in a last sentence compare them."),
    examples=[
        (
            "Topic: Harbour rules\n[1] A buoy can be booked for 5 nights.\n[2] Book at the office.\n"
            "[3] A berth can be booked for 14 nights.\n"
            "Question: Which is longer: the booking of a buoy, or the booking of a berth?",
            {
                "sentences": [1, 3],
                "answer": "A buoy can be booked for 5 nights, and a berth for 14 nights. "
                "So the booking of a berth is longer.",
            },
        ),
    ],
)

OUTCOME = Task(
    _INSTRUCTIONS.format(
        how="The Question is the scenario of a chat. As the answer, say what the user has learnt by the end of it."
    ),
    examples=[
        (
            "Topic: Harbour rules > Visitor berths\n[1] Visitors moor on the east quay.\n"
            "[2] A berth can be booked for at most 14 nights.\n"
            "Question: A sailor is planning a stay and wants to know how long a visitor berth can be booked for.",
            {"sentences": [2], "answer": "The user learns that a visitor berth can be booked for at most 14 nights."},
        ),
    ],
)

_CITATION_FIELDS = ("sentences", "sentences_from_second")


@cache
def _reply_shape(*sizes: int) -> type[BaseModel]:
    """A bounded list of numbers for each passage, so that a citation cannot point outside it."""
    fields: dict[str, Any] = {}
    first = 1
    for name, size in zip(_CITATION_FIELDS, sizes, strict=False):
        number = Annotated[int, Field(ge=first, le=first + size - 1)]
        fields[name] = (list[number], Field(max_length=MOST_CITED))
        first += size
    return create_model("A" + "_".join(map(str, sizes)), **fields, answer=(str, ...))


def _prompt(candidate: Candidate, *, small: bool = False) -> Prompt[BaseModel]:
    sizes = [len(passage.sentences) for passage in candidate.passages]
    shown = [
        passage.numbered(1 + sum(sizes[:place]), _could_answer(candidate, passage) if small else None)
        for place, passage in enumerate(candidate.passages)
    ]
    return [*shown, line("Question:", candidate.typed), *candidate.language_line()], _reply_shape(*sizes)


def _could_answer(candidate: Candidate, passage: Passage) -> list[int] | None:
    """Reading is most of the embedded model's time, so it is spared the sentences that are about something else."""
    if candidate.translated:
        return None
    asked = terms(candidate.question) - passage.topic_terms
    rivals = (at for at, said in enumerate(passage.terms) if len(said & asked) >= min(2, len(asked) / 4))
    return [*candidate.focus(passage), *rivals]


async def answer(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    grounded = [candidate for candidate in candidates if candidate.facts and candidate.standing]
    await decline([each for each in grounded if each.kind == Evolution.UNANSWERABLE], recipe)
    shares: defaultdict[str, list[Candidate]] = defaultdict(list)
    for candidate in (each for each in grounded if each.kind != Evolution.UNANSWERABLE):
        shares[_task(candidate, recipe).instructions].append(candidate)
    await together(_answer(share, recipe) for share in shares.values())


async def _answer(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    prompt = partial(_prompt, small=recipe.writer.small)
    for candidate, reply in await recipe.writer.ask(candidates, _task(candidates[0], recipe), prompt):
        fields = reply.model_dump()
        candidate.answer = fields["answer"].strip()
        cited, first = [], 1
        for name, passage in zip(_CITATION_FIELDS, candidate.passages, strict=False):
            cited.append({number - first for number in fields[name]})
            first += len(passage.sentences)
        candidate.cited = settle_evidence(candidate, cited, trusted=not recipe.writer.small)


def _task(candidate: Candidate, recipe: Recipe) -> Task:
    if form := recipe.styling.expected_output_format:
        # The examples' answers would outweigh the format that the user asked for.
        what = "say what the user of this scenario has learnt by the end" if recipe.conversations else "answer"
        return Task(_INSTRUCTIONS.format(how=line(f"Then {what}, in this format:", form + ".")), max_tokens=600)
    if recipe.conversations:
        return OUTCOME
    if candidate.kind == Evolution.COMPARATIVE:
        return COMPARE
    return WORK_OUT if candidate.worked else LOOK_UP
