"""Which kind of question comes next."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping

from synth.generate.plan.placer import Placer
from synth.model.config import Evolution
from synth.model.golden import AnyGolden
from synth.model.run import Outcome, Slot

QUESTIONS_TO_AVOID = 6

_NEVER_REWRITTEN = (Evolution.DIRECT, Evolution.UNANSWERABLE)
# These decide which text a question is about, so they cannot come after another rewrite.
_FIRST_ONLY = (Evolution.MULTICONTEXT, Evolution.IN_BREADTH)


class Planner:
    def __init__(self, placer: Placer | None, weights: Mapping[str, float], rewrites: int, seed: int) -> None:
        """With no placer, questions are from scratch."""
        self.placer = placer
        self.weights = weights
        self.rewrites = rewrites
        self.seed = seed
        self.next_number = 0
        self.held: Counter[str] = Counter()
        self.accepted: Counter[str] = Counter()
        self.rejected: Counter[str] = Counter()
        self.out_of_text: set[str] = set()
        self._questions: list[str] = []

    def count_golden(self, golden: AnyGolden) -> None:
        """Take account of a golden in the dataset, so that new questions go elsewhere."""
        self.held[golden.kind] += golden.counts
        if not self.placer:
            self._questions.append(golden.question)
        elif golden.review.status != "stale":
            self.placer.coverage.add_golden(golden)

    def steer_clear_of(self, golden: AnyGolden) -> None:
        """Take account of a golden that is not in the dataset, but is not to be repeated."""
        if self.placer:
            self.placer.coverage.note_asked(golden)
        else:
            self._questions.append(golden.question)

    def count_outcome(self, outcome: Outcome) -> None:
        slot = outcome.slot
        self.next_number = max(self.next_number, slot.number + 1)
        (self.rejected if outcome.rejection else self.accepted)[slot.kind] += 1
        if self.placer:
            self.placer.coverage.add_outcome(outcome)

    def struggling(self, kind: str) -> bool:
        return self.rejected[kind] >= 6 + 4 * self.accepted[kind]

    def hopeless(self, kind: str) -> bool:
        return self.rejected[kind] >= 12 + 6 * self.accepted[kind]

    def plan(self, count: int, spares: int = 0) -> Iterator[Slot]:
        """Up to `count` slots, then spares of the same kinds, none sharing a sentence. None if nothing is left."""
        rng = random.Random(f"{self.seed}/{self.next_number}")
        placing = self.placer.new_round(rng) if self.placer else None
        kinds = self.held.copy()
        open_kinds = [kind for kind in self.weights if not self.hopeless(kind)]
        made: list[str] = []

        def need(kind: str) -> tuple[bool, float]:
            return self.struggling(kind), (kinds[kind] + 0.5) / self.weights[kind]

        while open_kinds and len(made) < count + spares:
            is_spare = len(made) >= count
            kind = made[-count] if is_spare and made[-count] in open_kinds else min(open_kinds, key=need)
            slot = Slot(number=self.next_number + len(made), kind=kind, then=self._chain(kind, rng), anchors=[])
            if not placing:
                slot.already_asked = rng.sample(self._questions, min(QUESTIONS_TO_AVOID, len(self._questions)))
            elif not placing.place(slot):
                open_kinds.remove(kind)
                self.out_of_text.add(kind)
                continue
            kinds[kind] += 1
            made.append(kind)
            yield slot

    def _chain(self, first: str, rng: random.Random) -> list[str]:
        if first in _NEVER_REWRITTEN or self.rewrites < 2:
            return []
        later = [kind for kind in self.weights if kind not in _NEVER_REWRITTEN + _FIRST_ONLY] or [first]
        return rng.choices(later, [self.weights[kind] for kind in later], k=self.rewrites - 1)

    def notes(self, target: int) -> list[str]:
        """Why the mix of kinds, or the count, is not what was asked for."""
        notes = []
        short = self.held.total() < target
        handed_over = "" if short else " The other kinds took its share."
        for kind, weight in self.weights.items():
            if not short and self.held[kind] > target * weight / sum(self.weights.values()) - 1:
                continue
            if self.struggling(kind):
                tried = self.rejected[kind] + self.accepted[kind]
                notes.append(f"{kind}: {self.rejected[kind]} of {tried} candidates were rejected.{handed_over}")
            elif kind in self.out_of_text:
                lack = "passages that link up" if kind == Evolution.MULTICONTEXT else "sentences left that suit it"
                notes.append(f"{kind}: there are too few {lack}.{handed_over}")
        return notes
