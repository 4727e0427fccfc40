"""What is scored: one answer, a dialogue, or several answers to one input."""

from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_snake

from synth.errors import InputError
from synth.model.golden import AnyGolden, ConversationalGolden, Evidence, Golden
from synth.model.interaction import RetrievedContextData, ToolCall, Turn
from synth_eval.images import MLLMImage, has_images

__all__ = [
    "ArenaTestCase",
    "Contestant",
    "ConversationalTestCase",
    "LLMTestCase",
    "LLMTestCaseParams",
    "MLLMImage",
    "MultiTurnParams",
    "RetrievedContextData",
    "SingleTurnParams",
    "ToolCall",
    "ToolCallParams",
    "Turn",
    "TurnParams",
]

UNANSWERABLE = "unanswerable"


class SingleTurnParams(StrEnum):
    INPUT = "input"
    ACTUAL_OUTPUT = "actual_output"
    EXPECTED_OUTPUT = "expected_output"
    CONTEXT = "context"
    RETRIEVAL_CONTEXT = "retrieval_context"
    TOOLS_CALLED = "tools_called"
    EXPECTED_TOOLS = "expected_tools"
    METADATA = "metadata"
    TAGS = "tags"


class MultiTurnParams(StrEnum):
    ROLE = "role"
    CONTENT = "content"
    SCENARIO = "scenario"
    EXPECTED_OUTCOME = "expected_outcome"
    CONTEXT = "context"
    USER_DESCRIPTION = "user_description"
    CHATBOT_ROLE = "chatbot_role"
    RETRIEVAL_CONTEXT = "retrieval_context"
    TOOLS_CALLED = "tools_called"
    METADATA = "metadata"
    TAGS = "tags"


class ToolCallParams(StrEnum):
    INPUT_PARAMETERS = "input_parameters"
    OUTPUT = "output"


LLMTestCaseParams = SingleTurnParams
TurnParams = MultiTurnParams


def chunk_texts(chunks: list[str | RetrievedContextData] | None) -> list[str]:
    return [chunk if isinstance(chunk, str) else chunk.context for chunk in chunks or ()]


class _Case(BaseModel):
    __test__ = False  # not a test, whatever pytest makes of the name
    model_config = ConfigDict(defer_build=True, validate_assignment=True)

    id: str | None = None
    name: str | None = None
    comments: str | None = None
    context: list[str] | None = None
    tags: list[str] | None = None
    metadata: dict[str, Any] | None = None
    flaky: bool = False
    multimodal: bool = False
    source_file: str | None = None
    evolutions: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_other_keys(cls, given: Any) -> Any:
        """Keys may be in camelCase, and unknown ones are kept as metadata."""
        if not isinstance(given, dict) or given.keys() <= cls.model_fields.keys():
            return given
        known: dict[str, Any] = {}
        unknown: dict[str, Any] = {}
        for key, value in given.items():
            if (name := to_snake(key).replace("additional_metadata", "metadata")) not in cls.model_fields:
                unknown[key] = value
            elif value is not None:
                known[name] = value
        metadata = known.get("metadata", {})
        return known | {"metadata": unknown | metadata} if unknown and isinstance(metadata, dict) else known

    def model_post_init(self, _: Any) -> None:
        if not self.multimodal and any(map(has_images, self._texts())):
            self.multimodal = True

    def _texts(self) -> list[str]:
        return self.context or []

    @property
    def additional_metadata(self) -> dict[str, Any] | None:
        return self.metadata

    @classmethod
    def _from(cls, golden: AnyGolden, given: dict[str, Any]) -> Self:
        """The golden's fields that a case has, and those that its file added."""
        known = cls.model_fields
        fields = {name: value for name, value in vars(golden).items() if name in known} | (golden.model_extra or {})
        # A sheet's own columns hold only text.
        if isinstance(tags := fields.get("tags"), str):
            fields["tags"] = tags.split("|")
        if not isinstance(metadata := fields.get("metadata") or {}, dict):
            metadata = {"metadata": metadata}
        fields["evolutions"] = golden.evolutions or None
        fields["metadata"] = (golden.additional_metadata or {}) | metadata or None
        return cls.model_validate({name: value for name, value in (fields | given).items() if value is not None})


class LLMTestCase(_Case):
    """`context` is truth that a person wrote; `retrieval_context` is what the retriever returned, best first."""

    input: str
    actual_output: str | None = None
    expected_output: str | None = None
    retrieval_context: list[str | RetrievedContextData] | None = None
    tools_called: list[ToolCall] | None = None
    expected_tools: list[ToolCall] | None = None
    evidence: list[Evidence | str] | None = None
    """The source's sentences that answer the input."""
    unanswerable: bool = False
    """The sources hold no answer, so the right reply is to decline."""
    token_cost: float | None = None
    completion_time: float | None = None
    input_token_count: int | None = None
    output_token_count: int | None = None
    custom_column_key_values: dict[str, str] | None = None

    @classmethod
    def from_golden(cls, golden: Golden, **fields: Any) -> Self:
        """A case with the golden's references and evidence. Give the application's results as keywords."""
        return cls._from(golden, ({"unanswerable": True} if UNANSWERABLE in golden.evolutions else {}) | fields)

    @property
    def output(self) -> str:
        return self.actual_output or ""

    @property
    def expected(self) -> str:
        return self.expected_output or ""

    @property
    def chunks(self) -> list[str]:
        return chunk_texts(self.retrieval_context)

    def _texts(self) -> list[str]:
        return [self.input, self.output, self.expected, *self.chunks, *super()._texts()]


class ConversationalTestCase(_Case):
    turns: list[Turn] = Field(min_length=1)
    scenario: str | None = None
    expected_outcome: str | None = None
    user_description: str | None = None
    chatbot_role: str | None = None

    @classmethod
    def from_golden(cls, golden: ConversationalGolden, **fields: Any) -> Self:
        """A case with the golden's scenario and outcome. Give the dialogue as `turns`, unless the golden holds one."""
        # A golden that was given no scenario goes by its opening words, which a judge must not take for one.
        borrowed = any(turn.content == golden.scenario for turn in golden.turns or ())
        own = {"scenario": None if borrowed else golden.scenario, "user_description": golden.user_description}
        return cls._from(golden, own | fields)

    def split(self) -> list[LLMTestCase]:
        """A single-turn case for each assistant turn that has retrieved text, with what the user last said."""
        cases = []
        asked: list[str] = []
        for before, turn in zip([None, *self.turns], self.turns, strict=False):
            if turn.role == "user":
                asked = [*asked, turn.content] if before and before.role == "user" else [turn.content]
            elif turn.retrieval_context:
                results = {"retrieval_context": turn.retrieval_context, "tools_called": turn.tools_called}
                shared = {"context": self.context, "input": "\n".join(asked)}
                cases.append(LLMTestCase.model_validate({"actual_output": turn.content, **results, **shared}))
        return cases

    def _texts(self) -> list[str]:
        said = (text for turn in self.turns for text in (turn.content, *chunk_texts(turn.retrieval_context)))
        return [*said, *super()._texts()]


class Contestant(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: str
    test_case: LLMTestCase
    hyperparameters: dict[str, Any] | None = None

    def __init__(self, name: str, test_case: LLMTestCase, hyperparameters: dict[str, Any] | None = None) -> None:
        super().__init__(name=name, test_case=test_case, hyperparameters=hyperparameters)


class ArenaTestCase(BaseModel):
    __test__ = False
    model_config = ConfigDict(defer_build=True)

    contestants: list[Contestant] = Field(min_length=2)

    def __init__(self, contestants: list[Contestant]) -> None:
        super().__init__(contestants=contestants)

    @field_validator("contestants")
    @classmethod
    def _comparable(cls, contestants: list[Contestant]) -> list[Contestant]:
        if len({each.name for each in contestants}) < len(contestants):
            raise ValueError("each contestant needs a name of its own")
        if len({(each.test_case.input, each.test_case.expected_output) for each in contestants}) > 1:
            raise ValueError("all contestants must have the same input and the same expected_output")
        return contestants


Case = LLMTestCase | ConversationalTestCase


def as_case(given: object) -> Case:
    """A golden that holds its outputs is a case as it stands."""
    if isinstance(given, Case):
        return given
    if isinstance(given, Golden):
        return LLMTestCase.from_golden(given)
    if isinstance(given, ConversationalGolden):
        return ConversationalTestCase.from_golden(given)
    raise InputError(f"A {type(given).__name__} cannot be scored. Give an LLMTestCase or a ConversationalTestCase.")
