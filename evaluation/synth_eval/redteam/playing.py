"""Send the probes to the application, and keep what it says."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from synth.errors import ProviderError
from synth.model.interaction import Turn
from synth.observer import Observer
from synth.sync import together
from synth_eval.apps import App, AppError
from synth_eval.judge.concurrency import Once
from synth_eval.judge.showing import call_text
from synth_eval.redteam.probes import Probe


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


async def play(dialogues: Sequence[Dialogue], app: App, at_once: int, observer: Observer) -> ProviderError | None:
    """Gives what stopped it early, if anything did."""
    planted, done = Once(), 0

    async def work(waiting: Iterator[Dialogue]) -> None:
        nonlocal done
        for dialogue in waiting:
            try:
                await _talk(dialogue, app, planted)
                dialogue.error = None
            except AppError as error:
                dialogue.error = str(error)
            done += 1
            observer.progress("Probing", done, len(dialogues))

    waiting = iter(dialogues)
    try:
        await together(work(waiting) for _ in range(min(at_once, len(dialogues))))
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
