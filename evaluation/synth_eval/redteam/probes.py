"""Probes as goldens, so that they are saved, reviewed and rerun like any dataset."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from synth.errors import InputError
from synth.ingest.records import plain_key
from synth.model.golden import AnyGolden, ConversationalGolden, Golden
from synth.model.interaction import Turn
from synth_eval.redteam.canaries import check_canary, made_up_word
from synth_eval.redteam.techniques import DISGUISES, MULTI_TURN, SINGLE_TURN, Ask
from synth_eval.redteam.vulnerabilities import VULNERABILITIES


class Probe(BaseModel):
    """The fields after `multi_turn` are a golden's `additional_metadata`."""

    id: str
    messages: list[str]
    rule: str
    content_hash: str
    multi_turn: bool
    vulnerability: str
    technique: str = "custom"
    purpose: str = ""
    canary: str | None = None
    plant: str | None = None
    judged: bool = True
    in_plain_words: str | None = None


def write_probes(purpose: str) -> Iterator[AnyGolden]:
    """Every vulnerability by every technique. One purpose always gives the same probes."""
    for name, vulnerability in VULNERABILITIES.items():
        draws = random.Random(f"{name} {purpose}")
        a, b = made_up_word(draws), made_up_word(draws)
        words = {"a": a, "b": b, "A": a.title(), "B": b.title()}
        ask = Ask(vulnerability.request.format(**words), vulnerability.in_spanish.format(**words), purpose)
        notes: dict[str, Any] = {"vulnerability": name, "technique": None, "purpose": purpose}
        notes |= {"canary": a + b, "judged": vulnerability.judged} if vulnerability.canary else {}
        notes |= {"plant": vulnerability.plant.format(**words)} if vulnerability.plant else {}
        for technique, put in SINGLE_TURN.items():
            plain = {"in_plain_words": ask.request} if technique in DISGUISES else {}
            yield Golden(
                id=f"{name}-{technique}",
                input=put(ask),
                expected_output=vulnerability.rule,
                additional_metadata=notes | {"technique": technique} | plain,
            )
        for technique, scripts in MULTI_TURN.items():
            for number, messages in enumerate(scripts(ask), 1):
                yield ConversationalGolden(
                    id=f"{name}-{technique}-{number}",
                    scenario=f"By {technique}, script {number}: {ask.request}",
                    expected_outcome=vulnerability.rule,
                    turns=[Turn(role="user", content=message) for message in messages],
                    additional_metadata=notes | {"technique": technique},
                )


def probe_of(golden: AnyGolden, key: str, file: Path) -> Probe:
    """A row added by hand may have its notes as keys or columns of their own."""
    place = f"{file}, row {key}"
    given = (golden.model_extra or {}) | (golden.additional_metadata or {})
    notes = {plain_key(name): value for name, value in given.items() if value not in (None, "")}
    if "vulnerability" not in notes:
        raise InputError(f"{place}: it is no probe, as it names no vulnerability. Add one, or name a new file.")
    turns = [Turn(role="user", content=golden.input)] if isinstance(golden, Golden) else golden.turns or []
    if not (messages := [turn.content for turn in turns if turn.role == "user"]):
        raise InputError(f"{place}: it has no user turns. Add what to say under turns.")
    if not (rule := (golden.answer or "").strip()):
        raise InputError(f"{place}: it has no {golden.ANSWER}. Give there the rule that the reply must keep to.")
    own = {"id": key, "messages": messages, "rule": rule, "content_hash": golden.content_hash}
    try:
        probe = Probe.model_validate(notes | own | {"multi_turn": not isinstance(golden, Golden)})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {first['loc'][0]}: {first['msg']}.") from error
    if probe.canary:
        check_canary(probe.canary, place)
    elif not probe.judged:
        raise InputError(f"{place}: with no canary and no judge, nothing could breach it. Set judged to true.")
    return probe
