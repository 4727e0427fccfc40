"""Put numbered questions to a model through a pool, without the cost of starting a command."""

import asyncio
from dataclasses import dataclass, field

from pydantic import BaseModel
from standin import completion

from synth.errors import SynthError
from synth.llm.call import Request
from synth.llm.pool import CallSettings, ModelPool
from synth.model.run import Usage
from synth.observer import Observer


class Echo(BaseModel):
    said: str


@dataclass
class Asked(Observer):
    replies: list = field(default_factory=list)
    """For each question, what was said back, or the error."""
    notices: list = field(default_factory=list)
    usage: Usage | None = None

    def notice(self, message):
        self.notices.append(message)


def echoing(standin):
    standin.content = lambda call: Echo(said=call.body["messages"][-1]["content"]).model_dump_json()
    return standin


def billed(usage, content='{"said": "it"}'):
    status, body, headers = completion(content)
    return status, body | {"usage": usage}, headers


def in_turn(standin, *replies):
    waiting = list(replies)
    standin.intercept = lambda call: waiting.pop(0) if waiting else None


def ask(model, questions=("it",), request=None, system="Repeat.", **settings):
    asked = Asked()

    async def one(model, question):
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        try:
            return (await model.answer(Request(messages, Echo, 100, **(request or {})), Echo)).said
        except SynthError as error:
            return error

    async def main():
        async with ModelPool(CallSettings(**settings), asked) as pool:
            asked.usage = pool.ledger.usage
            if settings.get("concurrency") == 1:
                asked.replies = [await one(pool.get(model), question) for question in questions]
            else:
                asked.replies = await asyncio.gather(*(one(pool.get(model), question) for question in questions))

    asyncio.run(main())
    return asked
