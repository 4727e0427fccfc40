"""Settings for generation, under DeepEval's names."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, field_validator, model_validator
from pydantic.dataclasses import dataclass

_STRICT = ConfigDict(extra="forbid")

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class Evolution(StrEnum):
    DIRECT = "direct"
    REASONING = "reasoning"
    MULTICONTEXT = "multi-context"
    CONSTRAINED = "constrained"
    CONCRETIZING = "concretizing"
    COMPARATIVE = "comparative"
    HYPOTHETICAL = "hypothetical"
    IN_BREADTH = "in-breadth"
    UNANSWERABLE = "unanswerable"

    @classmethod
    def _missing_(cls, value: object) -> "Evolution | None":
        return cls.named(str(value))

    @classmethod
    def named(cls, name: str) -> "Evolution | None":
        """However its words are joined or capitalised."""
        letters = "".join(filter(str.isalnum, name.lower()))
        return next((kind for kind in cls if kind.value.replace("-", "") == letters), None)


@dataclass(frozen=True, config=_STRICT)
class CustomEvolution:
    """A kind of question of the user's own. The instruction says how to rewrite a plain question into it."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    instruction: Phrase

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if not name.replace("-", "").replace("_", "").isalnum():
            raise ValueError(f"'{name}' cannot name an evolution: use letters, digits and hyphens")
        if Evolution.named(name):
            raise ValueError(f"'{name}' is a built-in evolution: choose another name")
        return name

    def __str__(self) -> str:
        return self.name


DEFAULT_MIX: dict[Evolution | CustomEvolution, float] = {
    Evolution.DIRECT: 2.0,
    Evolution.REASONING: 3.0,
    Evolution.MULTICONTEXT: 2.0,
    Evolution.CONSTRAINED: 3.0,
}


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class EvolutionConfig:
    """The kinds of question to write, by weight. A kind with no weight is never produced."""

    evolutions: Mapping[Evolution | CustomEvolution, Weight] = Field(default_factory=DEFAULT_MIX.copy)
    num_evolutions: Annotated[int, Field(ge=0, le=5)] = 1
    """Rewrites in a row, each drawn by weight. 0 makes every question direct."""

    @field_validator("evolutions")
    @classmethod
    def _keep_weighted(cls, weights: Mapping[Any, float]) -> Mapping[Any, float]:
        if not any(weights.values()):
            raise ValueError("give at least one kind a weight above 0")
        custom = sorted((kind for kind in weights if isinstance(kind, CustomEvolution)), key=str)
        if len(set(map(str, custom))) < len(custom):
            raise ValueError("two custom evolutions have the same name")
        return {kind: weights[kind] for kind in [*Evolution, *custom] if weights.get(kind)}


class Variation(StrEnum):
    TERSE = "terse"
    TYPOS = "typos"
    EMOJI = "emoji"


def _weighted_alike(personas: Any) -> Any:
    listed = [personas] if isinstance(personas, str) else personas
    return dict.fromkeys(listed, 1.0) if isinstance(listed, list | tuple) else listed


Personas = Annotated[Mapping[Phrase, Weight], BeforeValidator(_weighted_alike)]


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class StylingConfig:
    """Who asks (`scenario`), what the application does (`task`), and how inputs and outputs look."""

    scenario: str | None = None
    task: str | None = None
    input_format: str | None = None
    expected_output_format: str | None = None
    personas: Personas = Field(default_factory=dict)
    """Descriptions of the people who ask, with weights or as a plain list."""
    examples: tuple[Phrase, ...] = ()
    """Real users' questions, whose manner is imitated."""
    variation: Mapping[Variation, Share] = Field(default_factory=dict)
    """The share of questions to get each kind of rough surface."""

    @field_validator("personas")
    @classmethod
    def _keep_weighted(cls, personas: Mapping[str, float]) -> Mapping[str, float]:
        if personas and not any(personas.values()):
            raise ValueError("give at least one persona a weight above 0")
        return {persona: weight for persona, weight in personas.items() if weight}

    @field_validator("variation")
    @classmethod
    def _fits_the_whole(cls, shares: Mapping[Variation, float]) -> Mapping[Variation, float]:
        if sum(shares.values()) > 1.001:
            raise ValueError("the shares add up to more than 1")
        return shares

    @property
    def restyles_input(self) -> bool:
        return bool(self.scenario or self.task or self.input_format or self.personas or self.examples)


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class ConversationalStylingConfig:
    scenario_context: str | None = None
    conversational_task: str | None = None
    participant_roles: str | None = None
    scenario_format: str | None = None
    expected_outcome_format: str | None = None
    personas: Personas = Field(default_factory=dict)

    def as_styling(self) -> StylingConfig:
        return StylingConfig(
            scenario="; ".join(filter(None, [self.participant_roles, self.scenario_context])) or None,
            task=self.conversational_task,
            input_format=self.scenario_format,
            expected_output_format=self.expected_outcome_format,
            personas=self.personas,
        )


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class FiltrationConfig:
    synthetic_input_quality_threshold: Share = 0.5
    """The least `quality.score` that is kept. A failed check rejects whatever this is."""
    max_quality_retries: Annotated[int, Field(ge=0, le=10)] = 3
    critic_model: Any = None


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class ContextConstructionConfig:
    """Sizes are in tokens: counted by tiktoken if `encoding` is set, else 4 UTF-8 bytes each."""

    chunk_size: Annotated[int, Field(ge=16)] = 256
    chunk_overlap: Annotated[int, Field(ge=0)] = 0
    encoding: str | None = None
    embedder: str | None = None
    max_contexts_per_document: Annotated[int, Field(ge=1)] = 3
    max_context_length: Annotated[int, Field(ge=1)] = 3
    context_similarity_threshold: Share = 0.0
    allow_cross_file_contexts: bool = True
    max_files_per_context: Annotated[int, Field(ge=1)] = 3
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # These steer DeepEval's scoring and padding of contexts, which Synth does not do. Setting one earns a notice.
    critic_model: Any = None
    context_quality_threshold: float | None = None
    max_retries: int | None = None
    min_contexts_per_document: int | None = None
    min_context_length: int | None = None
    target_files_per_context: int | None = None

    @model_validator(mode="after")
    def _overlap_fits(self) -> Self:
        if self.chunk_overlap > self.chunk_size // 2:
            raise ValueError("the chunk overlap can be at most half of the chunk size")
        return self

    @property
    def without_effect(self) -> list[str]:
        names = (
            "critic_model context_quality_threshold max_retries min_contexts_per_document min_context_length "
            "target_files_per_context"
        )
        return [name for name in names.split() if getattr(self, name) is not None]
