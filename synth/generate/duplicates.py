"""Spot a question that has been asked already. Words settle most pairs, and the critic settles the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest

from pydantic import BaseModel

from synth.generate.roles import Fault, Role
from synth.generate.sameness import Asked, Sameness, sameness
from synth.ingest.terms import terms
from synth.llm.tasks import Task, line
from synth.model.golden import AnyGolden
from synth.model.run import Reason

# Together they bound the work for one golden, whatever the size of the dataset.
MOST_GOLDENS_FOR_A_KEY = 40
NEIGHBOURS = 4
MOST_PUT_TO_THE_CRITIC = 2

_COMPARE = Task(
    "Compare two test questions. Mark distinct false if they ask for the same fact in other words, and true if they "
    "ask for different facts or about different things."
)
_SAME = "Do the two questions ask for the same information?"
_SAME_ABOVE = -0.5


class Compared(BaseModel):
    distinct: bool


@dataclass
class Repeat:
    """A golden that repeats, or may repeat, an earlier one."""

    new: Asked
    earlier: Asked
    fault: Fault | None = None
    seed: int = 0
    standing = True

    def fail(self, fault: Fault) -> None:
        self.fault = fault

    def confirm(self) -> None:
        self.fail(Fault(Reason.DUPLICATE, f"it repeats: {self.earlier.question}"))

    def lines(self, *, with_answers: bool) -> list[str]:
        lines = []
        for number, asked in enumerate((self.earlier, self.new), 1):
            lines.append(line(f"Question {number}:", asked.question))
            lines += [line(f"Answer {number}:", asked.answer)] * bool(with_answers and asked.answer)
        return lines


Suspicions = list[list[Repeat]]


class Duplicates:
    def __init__(self) -> None:
        self._asked: list[Asked] = []
        self._withdrawn: set[Asked] = set()
        self._by_wording: dict[str, Asked] = {}
        self._by_key: defaultdict[str | int, list[int]] = defaultdict(list)

    def add(self, golden: AnyGolden) -> None:
        self._add(Asked.of(golden))

    def _add(self, asked: Asked) -> None:
        if self._by_wording.setdefault(wording := asked.wording, asked) in self._withdrawn:
            self._by_wording[wording] = asked
        self._withdrawn.discard(asked)
        number = len(self._asked)
        for key in _keys(asked):
            holders = self._by_key[key]
            holders.append(number)
            del holders[:-MOST_GOLDENS_FOR_A_KEY]
        self._asked.append(asked)

    async def sift(self, goldens: Sequence[AnyGolden], critic: Role) -> list[Repeat | None]:
        """Add them in order, and give for each the repeat that it turns out to be, if any."""
        return await settle(self.suspect(goldens), critic)

    def suspect(self, goldens: Sequence[AnyGolden]) -> Suspicions:
        """Add them in order, and give for each what it repeats, or may repeat, by its words."""
        suspicions = []
        for golden in goldens:
            suspicions.append(self._suspect(asked := Asked.of(golden)))
            self._add(asked)
        return suspicions

    def withdraw(self, repeats: Iterable[Repeat]) -> None:
        """One that fell for want of a reply is in no dataset, and may be asked again."""
        self._withdrawn.update(each.new for each in repeats if each.fault and each.fault.reason is Reason.NO_REPLY)

    def _suspect(self, new: Asked) -> list[Repeat]:
        if (twin := self._by_wording.get(new.wording)) and twin not in self._withdrawn:
            verdicts = [(twin, Sameness.SAME)]
        else:
            verdicts = [
                (earlier, sameness(new, earlier)) for earlier in self._neighbours(new) if earlier not in self._withdrawn
            ]
        for earlier, verdict in verdicts:
            if verdict is Sameness.SAME:
                (repeat := Repeat(new, earlier)).confirm()
                return [repeat]
        unsure = [earlier for earlier, verdict in verdicts if verdict is Sameness.UNSURE]
        return [Repeat(new, earlier) for earlier in unsure[:MOST_PUT_TO_THE_CRITIC]]

    def _neighbours(self, new: Asked) -> list[Asked]:
        shared: Counter[int] = Counter()
        for key in _keys(new):
            # Shared evidence counts for several words.
            shared.update(self._by_key.get(key, []) * (1 if isinstance(key, str) else 5))
        return [self._asked[at] for at in nlargest(NEIGHBOURS, shared, key=lambda at: (shared[at], -at))]


def _keys(asked: Asked) -> list[str | int]:
    return [*terms(f"{asked.question} {asked.answer}"), *asked.quotes]


async def settle(suspicions: Suspicions, critic: Role) -> list[Repeat | None]:
    """For each golden, the repeat that it turns out to be, if any."""
    await _put_to([repeat for repeats in suspicions for repeat in repeats if not repeat.fault], critic)
    return [next((repeat for repeat in repeats if repeat.fault), None) for repeats in suspicions]


async def _put_to(repeats: Sequence[Repeat], critic: Role) -> None:
    if critic.small:
        for repeat in repeats:
            margin = await critic.margin(repeat, repeat.lines(with_answers=False), _SAME)
            if margin is not None and margin > _SAME_ABOVE * critic.calibrated:
                repeat.confirm()
        return
    for repeat, reply in await critic.ask(repeats, _COMPARE, lambda each: (each.lines(with_answers=True), Compared)):
        if not reply.distinct:
            repeat.confirm()
