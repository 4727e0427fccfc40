"""A dialogue as a judge reads it. Nothing here assumes that the speakers take strict turns."""

from collections.abc import Collection, Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from synth.llm.tasks import block
from synth_eval.judge.checks import Item
from synth_eval.judge.showing import call_text, value_lines
from synth_eval.results import not_applicable
from synth_eval.test_case import ConversationalTestCase, ToolCall, Turn

Numbered = tuple[int, Turn]

NO_EXCHANGE = not_applicable("The assistant never replies to the user.")


def numbered_turns(case: ConversationalTestCase, role: str | None = None) -> list[Numbered]:
    return [(number, turn) for number, turn in enumerate(case.turns, 1) if role in (None, turn.role)]


def transcript(turns: Iterable[Numbered], extras: Collection[str] = ()) -> list[str]:
    """`extras` names the turns' other fields to show, such as `tools_called`."""
    lines = []
    for number, turn in turns:
        if "tools_called" in extras:
            lines += [block(f"Tool call (turn {number}):", call_text(call)) for call in turn.tools_called or ()]
        if "retrieval_context" in extras and turn.retrieval_context:
            lines += value_lines(f"Retrieved (turn {number})", turn.retrieval_context)
        if "metadata" in extras and turn.metadata:
            lines += value_lines(f"Metadata (turn {number})", turn.metadata)
        lines.append(block(f"{turn.role.title()} (turn {number}):", turn.content))
    return lines


def whole(case: ConversationalTestCase) -> list[str]:
    return transcript(numbered_turns(case), ["tools_called"])


def turn_item(number: int, turn: Turn, view: list[str]) -> Item:
    return Item(f"turn {number}", turn.content, in_shown=True, view=view)


class Exchange(NamedTuple):
    """A run of user turns, and the assistant turns that follow."""

    asked: list[Numbered]
    replied: list[Numbered]

    @property
    def question(self) -> str:
        return "\n".join(turn.content for _, turn in self.asked)

    @property
    def reply(self) -> str:
        return "\n".join(turn.content for _, turn in self.replied)

    @property
    def calls(self) -> list[ToolCall]:
        return [call for _, turn in self.replied for call in turn.tools_called or ()]

    def item(self, text: str, view: list[str]) -> Item:
        """Its place is that of the reply."""
        first, last = self.replied[0][0], self.replied[-1][0]
        return Item(f"turn {first}" if first == last else f"turns {first} to {last}", text, in_shown=True, view=view)


def exchanges(case: ConversationalTestCase) -> list[Exchange]:
    """An opening greeting, and last words that got no reply, belong to none."""
    runs = [(role, list(run)) for role, run in groupby(numbered_turns(case), lambda each: each[1].role)]
    return [Exchange(asked, replied) for (role, asked), (_, replied) in pairwise(runs) if role == "user"]
