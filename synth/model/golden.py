"""The golden, format 1. Only `input` is required, and unknown keys survive."""

import hashlib
import json
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, model_validator

from synth.model.interaction import RetrievedContextData, ToolCall, Turn
from synth.model.shape import NullIsUnset, Open, SavedIfSet
from synth.model.spacing import squeezed

FORMAT = 1

Status = Literal["pending", "approved", "rejected", "stale"]


class Evidence(Open):
    """A sentence cut from a source: `text[start:end] == quote` on the text that `synth ingest` prints."""

    source: str
    quote: str
    start: int | None = None
    end: int | None = None
    page: int | None = None
    heading: str | None = None


class Quality(Open):
    score: float | None = None
    generator: str | None = None
    critic: str | None = None
    checks: dict[str, float] = Field(default_factory=dict)
    """The critic's findings: each check that was run, and how sure it was of a pass, from 0 to 1."""
    chunk_size: SavedIfSet[int] = None
    """Of the chunks in `context`, in tokens. It tells a paragraph that was cut from one that has grown since."""
    chunk_overlap: SavedIfSet[int] = None


class Difference(Open):
    """A paragraph that held evidence, as it was and as it is. `new` is None where nothing like it is left."""

    source: str
    old: str
    new: str | None = None


class Drift(Open):
    """Why a golden is stale."""

    was: Status = "pending"
    """The status that it gets back if the documents do."""
    differences: list[Difference] = Field(default_factory=list)
    evidence: list[Evidence] = Field(default_factory=list)
    """With `context`, what an approval puts in place of the old. Empty if some evidence is gone."""
    context: list[str] = Field(default_factory=list)


class Review(Open):
    status: Status = "pending"
    by: str | None = None
    at: str | None = None
    note: str | None = None
    content_hash: str | None = None
    earlier: SavedIfSet[list[str]] = None
    """The content hashes that it had before edits, by which two copies tell which is the newer."""
    drift: SavedIfSet[Drift] = None


class Persona(Open):
    """Who the user is in a conversation."""

    characteristics: str
    name: str | None = None
    metadata: dict[str, Any] | None = None


class _Reviewed(NullIsUnset):
    """What both kinds of golden can say about themselves. Each lists its own fields, as their order is the file's."""

    QUESTION: ClassVar[str]
    ANSWER: ClassVar[str]

    if TYPE_CHECKING:
        source_file: str | None = None
        evidence: list[Evidence] = Field(default_factory=list)
        evolutions: list[str] = Field(default_factory=list)
        review: Review = Field(default_factory=Review)

    @property
    def question(self) -> str:
        question: str = getattr(self, self.QUESTION)
        return question

    @property
    def answer(self) -> str | None:
        answer: str | None = getattr(self, self.ANSWER)
        return answer

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.source_file, *(evidence.source for evidence in self.evidence)])))

    @property
    def content_hash(self) -> str:
        """Of what a reviewer vouches for, whitespace aside."""
        turns = (self.turns or []) if isinstance(self, ConversationalGolden) else []
        said = [f"{turn.role}:{turn.content}" for turn in turns]
        parts = [self.question, self.answer or "", *(evidence.quote for evidence in self.evidence), *said]
        return hashlib.sha256(json.dumps([squeezed(part) for part in parts]).encode()).hexdigest()[:16]

    @property
    def approved(self) -> bool:
        """Whether it was approved as it now reads, and its evidence has not been found to have changed since."""
        review = self.review
        return review.status == "approved" and review.content_hash == self.content_hash and not review.drift

    @property
    def standing(self) -> Status:
        """Its status, where an approval of other content counts for nothing."""
        return "pending" if self.review.status == "approved" and not self.approved else self.review.status

    @property
    def counts(self) -> bool:
        """Whether it counts towards the number that a dataset should hold."""
        return self.review.status not in ("rejected", "stale")

    @property
    def kind(self) -> str:
        return self.evolutions[0] if self.evolutions else "direct"


class Golden(_Reviewed):
    QUESTION: ClassVar[str] = "input"
    ANSWER: ClassVar[str] = "expected_output"

    format: int = FORMAT
    id: str | None = None
    input: str
    expected_output: str | None = None
    context: list[str] | None = None
    source_file: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    evolutions: list[str] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)
    language: str | None = None
    quality: Quality | None = None
    review: Review = Field(default_factory=Review)
    additional_metadata: dict[str, Any] | None = Field(default_factory=dict)
    actual_output: SavedIfSet[str] = None
    retrieval_context: SavedIfSet[list[str | RetrievedContextData]] = None
    tools_called: SavedIfSet[list[ToolCall]] = None
    expected_tools: SavedIfSet[list[ToolCall]] = None
    token_cost: SavedIfSet[float] = None
    input_token_count: SavedIfSet[int] = None
    output_token_count: SavedIfSet[int] = None
    name: SavedIfSet[str] = None
    comments: SavedIfSet[str] = None
    custom_column_key_values: SavedIfSet[dict[str, str]] = None


class ConversationalGolden(_Reviewed):
    QUESTION: ClassVar[str] = "scenario"
    ANSWER: ClassVar[str] = "expected_outcome"

    format: int = FORMAT
    id: str | None = None
    scenario: str
    expected_outcome: str | None = None
    persona: Persona | None = None
    context: list[str] | None = None
    source_file: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    evolutions: list[str] = Field(default_factory=list)
    lineage: list[str] = Field(default_factory=list)
    language: str | None = None
    quality: Quality | None = None
    review: Review = Field(default_factory=Review)
    additional_metadata: dict[str, Any] | None = Field(default_factory=dict)
    turns: SavedIfSet[list[Turn]] = None
    name: SavedIfSet[str] = None
    comments: SavedIfSet[str] = None
    custom_column_key_values: SavedIfSet[dict[str, str]] = None

    @model_validator(mode="before")
    @classmethod
    def _persona_from_description(cls, data: Any) -> Any:
        """`user_description` is DeepEval's older name for a persona's characteristics."""
        if isinstance(data, dict) and (description := (data := dict(data)).pop("user_description", None)):
            data["persona"] = data.get("persona") or {"characteristics": description}
        return data

    @model_validator(mode="before")
    @classmethod
    def _scenario_from_turns(cls, data: Any) -> Any:
        """A recorded dialogue has no scenario, so it goes by its opening words."""
        if not isinstance(data, dict) or data.get("scenario") or not (turns := data.get("turns")):
            return data
        said = (
            turn.get("content") if isinstance(turn, dict) else getattr(turn, "content", None)
            for turn in (turns if isinstance(turns, list | tuple) else ())
        )
        return data | {"scenario": next((text for text in said if isinstance(text, str) and text.strip()), "")}

    @property
    def user_description(self) -> str | None:
        return self.persona.characteristics if self.persona else None


AnyGolden = Golden | ConversationalGolden
