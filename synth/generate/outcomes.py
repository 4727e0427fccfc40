"""What a finished candidate is saved as."""

import hashlib
from typing import Any

from synth.generate.candidate import Candidate
from synth.generate.recipe import Recipe
from synth.model.config import Variation
from synth.model.golden import AnyGolden, ConversationalGolden, Golden, Persona, Quality
from synth.model.run import Outcome, Reason, Rejection


def outcome_of(candidate: Candidate, recipe: Recipe) -> Outcome:
    source = candidate.passages[0].chunk.source if candidate.facts else None
    question = candidate.typed if candidate.wordings else None
    earlier = candidate.wordings[:-1] if question in candidate.wordings[-1:] else candidate.wordings
    answer = candidate.answer or None
    shared: dict[str, Any] = {"source_file": source, "evidence": candidate.evidence()}
    if candidate.fault:
        fault = candidate.fault._asdict()
        rejection = Rejection(
            **fault, **shared, kind=candidate.kind, input=question, expected_output=answer, lineage=earlier
        )
        return Outcome(slot=candidate.slot, rejection=rejection)
    assert question
    shared |= {
        "id": "g_" + hashlib.sha256(f"{source}\n{question}\n{candidate.answer}".encode()).hexdigest()[:10],
        "context": [passage.chunk.with_table_header for passage in candidate.passages] or None,
        "evolutions": [str(step.kind.name) for step in candidate.steps],
        "lineage": earlier or candidate.wordings,
        "language": candidate.language,
        "quality": Quality(
            score=candidate.score,
            generator=recipe.writer.model.label,
            critic=recipe.critic.model.label,
            checks=candidate.checks,
            **recipe.chunking,
        ),
        "additional_metadata": _metadata(candidate),
    }
    golden: AnyGolden
    if recipe.conversations:
        persona = Persona(characteristics=candidate.user) if candidate.user else None
        golden = ConversationalGolden(scenario=question, expected_outcome=answer, persona=persona, **shared)
    else:
        golden = Golden(input=question, expected_output=answer, **shared)
    return Outcome(slot=candidate.slot, golden=golden)


def _metadata(candidate: Candidate) -> dict[str, Any]:
    voice = candidate.voice
    metadata: dict[str, Any] = {} if candidate.facts else {"grounded": False}
    if voice.persona:
        metadata["persona"] = voice.persona
    # A question in a script without letters to mistype gets no typo, and so no label.
    if voice.variation and (voice.variation is Variation.TERSE or candidate.typed != candidate.question):
        metadata["variation"] = voice.variation.value
    return metadata


def turn_down(outcome: Outcome, reason: Reason, detail: str) -> None:
    """Make a rejection of what was a golden."""
    golden = outcome.golden
    assert golden
    outcome.golden = None
    outcome.rejection = Rejection(
        reason=reason,
        detail=detail,
        kind=outcome.slot.kind,
        source_file=golden.source_file,
        input=golden.question,
        expected_output=golden.answer,
        evidence=golden.evidence,
        lineage=golden.lineage,
    )
