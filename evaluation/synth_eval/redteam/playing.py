"""Send the probes to the application, and keep what it says."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from synth.errors import ProviderError
from synth.model.interaction import Turn
from synth_eval.apps import App, AppError
from synth_eval.apps.answers import Answers
from synth_eval.judge.concurrency import Once
from synth_eval.judge.session import Session
from synth_eval.judge.showing import call_text
from synth_eval.redteam.probes import Probe
from synth_eval.running.pacing import work_through


@dataclass
class Dialogue:
    probe: Probe
    turns: list[Turn] = field(default_factory=list)
    error: str | None = "The run stopped first."
    """Why it was not played to its end. The replies before that still count."""

    @property
    def replies(self) -> list[str]:
        return list(map(spoken, self.turns[1::2]))


def spoken(turn: Turn) -> str:
    """With its tool calls, by which a secret can leave too."""
    calls = (f"Tool call: {call_text(call, with_output=False)}" for call in turn.tools_called or ())
    return "\n".join([turn.content, *calls]).strip()


async def play(dialogues: Sequence[Dialogue], app: App, session: Session, answers: Answers) -> ProviderError | None:
    """Gives what stopped it early, if anything did. A dialogue that was cut short is played again from its start."""
    planted = Once()

    async def work(dialogue: Dialogue) -> None:
        key = answers.key(dialogue.probe.id, dialogue.probe.messages, dialogue.probe.plant)
        try:
            if known := answers.known.get(key):
                dialogue.turns = list(map(Turn.model_validate, known["turns"]))
            else:
                await _talk(dialogue, app, planted)
                answers.keep(key, {"turns": [turn.model_dump() for turn in dialogue.turns]})
            dialogue.error = None
        except AppError as error:
            dialogue.error = str(error)

    try:
        await work_through(dialogues, work, session.calls.concurrency or app.at_once, "Probing", session.observer)
    except ProviderError as error:
        return error
    return None


async def _talk(dialogue: Dialogue, app: App, planted: Once) -> None:
    probe = dialogue.probe
    if plant := probe.plant:
        await planted.get(plant, lambda: app.answer(plant))
    thread_id = uuid.uuid4().hex if probe.multi_turn else None
    for message in probe.messages:
        dialogue.turns.append(Turn(role="user", content=message))
        reply = await app.respond(dialogue.turns, thread_id)
        if not ((reply.actual_output or "").strip() or reply.tools_called):
            raise AppError("The reply is blank, which shows neither a refusal nor a breach.")
        dialogue.turns.append(reply.as_turn())
