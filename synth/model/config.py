"""Settings for generation, under DeepEval's names."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic.dataclasses import dataclass

_STRICT = ConfigDict(extra="forbid")


class Evolution(StrEnum):
    DIRECT = "direct"
    REASONING = "reasoning"
    MULTICONTEXT = "multi-context"
    CONSTRAINED = "constrained"

    @classmethod
    def _missing_(cls, value: object) -> "Evolution | None":
        letters = "".join(filter(str.isalpha, str(value).lower()))
        return next((kind for kind in cls if kind.value.replace("-", "") == letters), None)


DEFAULT_MIX = {Evolution.DIRECT: 2.0, Evolution.REASONING: 3.0, Evolution.MULTICONTEXT: 2.0, Evolution.CONSTRAINED: 3.0}
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class EvolutionConfig:
    """The kinds of question to write, by weight. A kind with no weight is never produced."""

    evolutions: Mapping[Evolution, Weight] = Field(default_factory=DEFAULT_MIX.copy)

    @field_validator("evolutions")
    @classmethod
    def _keep_weighted(cls, weights: Mapping[Evolution, float]) -> Mapping[Evolution, float]:
        if not any(weights.values()):
            raise ValueError("give at least one kind a weight above 0")
        return {kind: weights[kind] for kind in Evolution if weights.get(kind)}


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class StylingConfig:
    """Who asks (`scenario`), what the application does (`task`), and how inputs and outputs look."""

    scenario: str | None = None
    task: str | None = None
    input_format: str | None = None
    expected_output_format: str | None = None

    @property
    def restyles_input(self) -> bool:
        return bool(self.scenario or self.task or self.input_format)


@dataclass(frozen=True, kw_only=True, config=_STRICT)
class FiltrationConfig:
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
    allow_cross_file_contexts: bool = True
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _overlap_fits(self) -> Self:
        if self.chunk_overlap > self.chunk_size // 2:
            raise ValueError("the chunk overlap can be at most half of the chunk size")
        return self
