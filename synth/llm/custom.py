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
        assert request.reply
        if request.images:
            raise RefusedError("a model object takes only text; name a model with vision by its string")
        system, *turns = request.messages
        parts = [system["content"], schema_instruction(request.reply)]
        prompt = "\n\n".join(parts + [f"{turn['role'].title()}:\n{turn['content']}" for turn in turns])
        try:
            result = await self.model.a_generate(prompt, **({"schema": request.reply} if self.takes_schema else {}))
        except Exception as error:
            raise TransientError(f"a_generate raised {error!r}") from error
        if isinstance(result, tuple):  # DeepEval's own models return the cost beside the reply
            result = result[0]
        return Completion(result.model_dump_json() if isinstance(result, BaseModel) else str(result), Tokens())
