"""What every kind of application offers."""

import asyncio
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from synth.model.interaction import RetrievedContextData, ToolCall, Turn
from synth_eval.errors import CaseError
from synth_eval.test_case import LLMTestCase

_CHUNK_KEYS = ("context", "text", "page_content", "content")
_ANSWER_KEYS = {"actual_output", "answer", "output", "response", "reply"}


class AppError(CaseError):
    """The application gave no usable answer to one input."""


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    actual_output: str | None = None
    retrieval_context: list[str | RetrievedContextData] | None = None
    tools_called: list[ToolCall] | None = None
    completion_time: float | None = None
    """In seconds."""

    @classmethod
    def of(cls, given: object) -> Self:
        """From text, or a dict or object with some of these fields."""
        if isinstance(given, str | Turn):
            given = {"actual_output": given} if isinstance(given, str) else dict(given, actual_output=given.content)
        found = given if isinstance(given, Mapping) else {name: getattr(given, name, None) for name in cls.model_fields}
        try:
            reply = cls.model_validate(found)
        except ValidationError as error:
            first = error.errors()[0]
            raise AppError(f"The application's {first['loc'][0]} cannot be used: {first['msg']}.") from error
        # Chunks alone are a retriever's reply, but not when an answer was meant to be beside them.
        lost = reply.actual_output is None and not reply.tools_called and not _ANSWER_KEYS.isdisjoint(_keys(given))
        if lost and "actual_output" in _keys(given):
            raise AppError("The application gave no answer: its actual_output is null.")
        if lost or (reply.actual_output, reply.retrieval_context, reply.tools_called) == (None, None, None):
            what = f"the keys {list(given)[:10]}" if isinstance(given, Mapping) else f"a {type(given).__name__}"
            raise AppError(f"The application gave {what}. It must give text, or a dict with actual_output.")
        return reply

    @field_validator("retrieval_context", mode="before")
    @classmethod
    def _chunks(cls, given: Any) -> Any:
        listed = [given] if isinstance(given, str) else given
        return list(map(_chunk, listed)) if isinstance(listed, list | tuple) else given

    @field_validator("tools_called", mode="before")
    @classmethod
    def _calls(cls, given: Any) -> Any:
        return [{"name": each} if isinstance(each, str) else each for each in given] if type(given) is list else given

    def as_turn(self) -> Turn:
        return Turn(
            role="assistant",
            content=self.actual_output or "",
            retrieval_context=self.retrieval_context,
            tools_called=self.tools_called,
            latency_ms=self.completion_time and round(self.completion_time * 1000, 1),
        )


def _keys(given: object) -> Collection[object]:
    return given if isinstance(given, Mapping) else getattr(given, "__dict__", ())


def _chunk(given: Any) -> Any:
    """Retrievers return their own documents, with the text under one of a few names."""
    if isinstance(given, str | RetrievedContextData):
        return sys.intern(given) if type(given) is str else given  # many answers hold the same chunks
    if isinstance(given, dict) and isinstance(given.get("context"), str) and isinstance(given.get("source"), str):
        return {"context": _chunk(given["context"]), "source": given["source"]}
    texts = (given.get(key) if isinstance(given, Mapping) else getattr(given, key, None) for key in _CHUNK_KEYS)
    return next((text for text in texts if isinstance(text, str)), given)


class App:
    """A failure of one answer is an `AppError`. Only a model's `ProviderError` means that all others would fail too."""

    timeout: float | None = None
    at_once = 8
    version = ""
    """Changes when it is known to have changed, so that the answers of an interrupted run are not taken for its own."""

    async def answer(self, text: str) -> Reply:
        return await self.respond([Turn(role="user", content=text)])

    async def respond(self, turns: Sequence[Turn], thread_id: str | None = None) -> Reply:
        """The next reply in a dialogue that ends with the user's turn. `thread_id` tells dialogues apart."""
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self.timeout):
                reply = Reply.of(await self._call(turns, thread_id))
        except TimeoutError:
            raise AppError(f"The application gave no answer within {self.timeout:g} s. See --timeout.") from None
        return reply.model_copy(update={"completion_time": round(time.perf_counter() - started, 4)})

    async def answer_case(self, case: LLMTestCase) -> Reply:
        return await self.answer(case.input)

    async def aclose(self) -> None:
        """Let go of what it holds."""

    async def _call(self, turns: Sequence[Turn], thread_id: str | None) -> object:
        raise NotImplementedError


class Reference(App):
    """Each golden's own answer and context, so that the goldens themselves are scored."""

    async def answer_case(self, case: LLMTestCase) -> Reply:
        if case.expected_output is None:
            raise AppError("The golden has no expected_output to stand as the answer.")
        fields = {"retrieval_context": case.context, "tools_called": case.expected_tools}
        return Reply.of({"actual_output": case.expected_output, **fields})

    async def _call(self, turns: Sequence[Turn], thread_id: str | None) -> object:
        raise AppError("reference has only what a golden holds, and cannot take part in a dialogue.")


def messages_of(turns: Sequence[Turn]) -> list[dict[str, str]]:
    return [{"role": turn.role, "content": turn.content} for turn in turns]
