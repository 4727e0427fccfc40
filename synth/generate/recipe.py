"""The models and settings that every stage of one generation shares."""

from collections.abc import Mapping
from dataclasses import dataclass

from synth.generate.kinds import Kind
from synth.generate.roles import Role
from synth.llm.tasks import line
from synth.model.config import StylingConfig


@dataclass(frozen=True, kw_only=True)
class Recipe:
    writer: Role
    critic: Role
    kinds: Mapping[str, Kind]
    weights: Mapping[str, float]
    rewrites: int
    styling: StylingConfig
    conversations: bool
    max_repairs: int
    least_score: float
    seed: int
    language: str | None
    chunking: Mapping[str, int]
    """The size and overlap of the chunks, where those alone say how they were cut."""

    def style_lines(self) -> list[str]:
        labelled = (
            ("Who is asking:", self.styling.scenario),
            ("What the application they ask does:", self.styling.task),
            (f"Format of {'the scenario' if self.conversations else 'their message'}:", self.styling.input_format),
        )
        return [line(label, text) for label, text in labelled if text]

    def identity(self) -> object:
        """Everything that decides what a planned slot becomes."""
        models = (self.writer.model.identity, self.critic.model.identity, self.writer.model.questions_per_call)
        kinds = [(self.kinds[name].definition, weight) for name, weight in self.weights.items()]
        limits = (self.rewrites, self.conversations, self.max_repairs, self.least_score)
        return models, kinds, limits, repr(self.styling), self.seed, self.language
