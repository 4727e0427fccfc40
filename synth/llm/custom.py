"""A user's own model: any object with `async a_generate(prompt)`, which may also take `schema`."""

import inspect
from typing import Any

from pydantic import BaseModel

from synth.errors import InputError, RefusedError
from synth.llm.call import Completion, Request, Tokens, TransientError
from synth.llm.replies import schema_instruction


class CustomTransport:
    def __init__(self, model: Any) -> None:
        if not callable(getattr(model, "a_generate", None)):
            raise InputError("A model is a string such as 'local', or an object with `async def a_generate(prompt)`.")
        self.model = model
        self.takes_schema = "schema" in inspect.signature(model.a_generate).parameters

    async def open(self) -> None:
        """The object is ready as it is."""

    async def close(self) -> None:
        """The object is its owner's to close."""

    async def send(self, request: Request) -> Completion:
        if request.images:
            raise RefusedError("a model object takes only text; name a model with vision by its string")
        parts = [message["content"] for message in request.messages if message["role"] == "system"]
        parts += [schema_instruction(request.reply)] if request.reply else []
        parts += [
            f"{turn['role'].title()}:\n{turn['content']}" for turn in request.messages if turn["role"] != "system"
        ]
        extra = {"schema": request.reply} if self.takes_schema and request.reply else {}
        try:
            result = await self.model.a_generate("\n\n".join(parts), **extra)
        except Exception as error:
            raise TransientError(f"a_generate raised {error!r}") from error
        if isinstance(result, tuple):  # DeepEval's own models return the cost beside the reply
            result = result[0]
        return Completion(result.model_dump_json() if isinstance(result, BaseModel) else str(result), Tokens())
