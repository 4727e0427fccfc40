"""Judge the final wording against the cited evidence alone."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel, create_model

from synth.generate.candidate import Candidate, Fault, Recipe, ask_about
from synth.generate.margin_critic import criticise_by_margin
from synth.generate.style import style_lines
from synth.ingest.language import language_name
from synth.llm.tasks import Task, line
from synth.model.config import Evolution
from synth.model.run import Reason

KINDS = {
    Evolution.DIRECT: "a question that the text answers",
    Evolution.REASONING: "a question whose answer must be worked out from the text, not just copied from it",
    Evolution.MULTICONTEXT: "a question that needs both texts, so that neither alone answers it",
    Evolution.CONSTRAINED: "a question with a condition on which the answer depends",
}
COST_OF_A_REPAIR = 0.1


class Check(NamedTuple):
    key: str
    reason: Reason
    claim: str
    otherwise: str


CHECKS = (
    Check(
        "is_request", Reason.NOT_A_QUESTION, "the Question asks for information and holds no chatter", "it asks nothing"
    ),
    Check(
        "supported",
        Reason.UNSUPPORTED,
        "the Text gives this Answer to this very Question, in full, "
        "with every claim and sum right and no outside knowledge",
        "the evidence does not give this answer",
    ),
    Check("agrees", Reason.DISAGREEMENT, "the Answer and the Second answer mean the same", "the two answers differ"),
    Check(
        "standalone",
        Reason.NOT_STANDALONE,
        "someone who has never seen the Text knows exactly what is asked",
        "it needs the source in view",
    ),
    Check(
        "hides_answer", Reason.GIVES_ANSWER, "the Question does not give its answer away", "it gives its answer away"
    ),
    Check(
        "right_language", Reason.WRONG_LANGUAGE, "Question and Answer are in the Language", "it is in another language"
    ),
    Check("right_kind", Reason.WRONG_KIND, "the Question is what its Kind says", "it is not of its kind"),
)
IN_STYLE = Check(
    "in_style", Reason.OFF_STYLE, "Question and Answer fit the style below", "it is not in the style asked for"
)


@cache
def _verdict_shape(checks: tuple[Check, ...]) -> type[BaseModel]:
    fields: dict[str, Any] = {check.key: (bool, ...) for check in checks}
    return create_model("Verdict", flaw=(str, ...), **fields)


async def criticise(candidates: Sequence[Candidate], recipe: Recipe) -> None:
    for candidate in candidates:
        candidate.score = max(0.0, 1 - COST_OF_A_REPAIR * candidate.repairs)
    if recipe.critic.small:
        await criticise_by_margin(candidates, recipe)
        return
    style = style_lines(recipe.styling)
    if form := recipe.styling.expected_output_format:
        style.append(line("Format of the Answer:", form))
    checks = (*CHECKS, IN_STYLE) if style else CHECKS
    instructions = [
        "You are a strict examiner of test questions. Name the worst flaw in a few words, or leave it empty. "
        "Then mark each claim true or false; if in doubt, false.",
        *(f"{check.key}: {check.claim}." for check in checks),
        *style,
    ]

    def item(candidate: Candidate) -> tuple[list[str], type[BaseModel]]:
        return [
            *candidate.quotes(),
            line("Question:", candidate.question),
            line("Answer:", candidate.answer),
            line("Second answer:", "; ".join(candidate.intended)),
            f"Language: {language_name(candidate.language)}",
            f"Kind: {KINDS[candidate.kind]}",
        ], _verdict_shape(checks)

    for candidate, reply in await ask_about(candidates, recipe.critic, Task("\n".join(instructions)), item):
        verdict = reply.model_dump()
        if failed := next((check for check in checks if not verdict[check.key]), None):
            candidate.fault = Fault(failed.reason, ": ".join(filter(None, [failed.otherwise, verdict["flaw"].strip()])))
