"""What an application did or should do, under DeepEval's names."""

from typing import Any, Literal

from pydantic import AliasChoices, Field

from synth.model.shape import NullIsUnset, Open, SavedIfSet


class RetrievedContextData(Open):
    """A retrieved chunk that knows where it came from."""

    context: str
    source: str


class ToolCall(NullIsUnset):
    name: str
    type: Literal["FUNCTION", "MCP"] = "FUNCTION"
    description: SavedIfSet[str] = None
    reasoning: SavedIfSet[str] = None
    output: SavedIfSet[Any] = None
    input_parameters: SavedIfSet[dict[str, Any]] = Field(
        default=None,
        validation_alias=AliasChoices("inputParameters", "input_parameters"),
        serialization_alias="inputParameters",
    )


class Turn(NullIsUnset):
    role: Literal["user", "assistant"]
    content: str
    user_id: SavedIfSet[str] = None
    retrieval_context: SavedIfSet[list[str | RetrievedContextData]] = None
    tools_called: SavedIfSet[list[ToolCall]] = None
    metadata: SavedIfSet[dict[str, Any]] = None
    latency_ms: SavedIfSet[float] = None
