"""What a generation remembers of its outcomes, to report them."""

from collections import Counter

from synth.model.golden import AnyGolden
from synth.model.run import Outcome, Rejection


class Results:
    """Counts and a sample alone, so that a large run takes little memory."""

    def __init__(self) -> None:
        self.added = 0
        self.reasons: Counter[str] = Counter()
        self.first_of_kind: dict[str, AnyGolden] = {}

    def note_held(self, golden: AnyGolden) -> None:
        """One that the dataset held at the start."""

    def note(self, outcome: Outcome) -> None:
        if outcome.golden:
            self.added += 1
            self.first_of_kind.setdefault(outcome.golden.kind, outcome.golden)
        if outcome.rejection:
            self.reasons[outcome.rejection.reason.value] += 1


class KeptResults(Results):
    """Also every golden and rejection, for a caller that is to be handed them."""

    def __init__(self) -> None:
        super().__init__()
        self.goldens: list[AnyGolden] = []
        self.rejections: list[Rejection] = []

    def note_held(self, golden: AnyGolden) -> None:
        self.goldens.append(golden)

    def note(self, outcome: Outcome) -> None:
        super().note(outcome)
        self.goldens += filter(None, [outcome.golden])
        self.rejections += filter(None, [outcome.rejection])
