"""Calls both ways between the command and one worker, through two queues on the scheduler.

So neither needs to reach the other. What piles up while one message travels goes as the next, in order.
"""

import asyncio
import pickle
import traceback
from itertools import count
from typing import Any

import cloudpickle
from distributed import Queue

from synth.errors import InputError, SynthError
from synth.sync import cancel_all, together


class LostError(Exception):
    """The other end has gone."""


class Link:
    def __init__(self, client: Any, inbox: str, outbox: str, handlers: object) -> None:
        """The other end may call the methods of `handlers` whose names start with `on_`."""
        self._queues = Queue(inbox, client), Queue(outbox, client)
        self._handlers = handlers
        self._numbers = count()
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._handling: set[asyncio.Task[None]] = set()
        self._ended: asyncio.Future[None] = asyncio.Future()

    def tell(self, name: str, *arguments: object) -> None:
        """With no reply. If the handler fails, the other end's `run` raises its error."""
        self._send(None, name, arguments)

    def ask(self, name: str, *arguments: object) -> asyncio.Future[Any]:
        """The handler's result or its error, or LostError."""
        if self._ended.done():
            raise LostError
        self._send(number := next(self._numbers), name, arguments)
        self._asked[number] = asyncio.Future()
        return self._asked[number]

    def end(self, error: BaseException | None = None) -> None:
        if not self._ended.done():
            self._ended.set_exception(error or LostError())

    async def run(self) -> None:
        """Carry messages until either side ends it, which raises LostError, or until an error."""
        try:
            await together(self._queues)
            await together([self._receive(), self._deliver(), self._ended])
        finally:
            self._ended.cancel()
            for reply in self._asked.values():
                if not reply.done():
                    reply.set_exception(LostError())
            await cancel_all(self._handling)

    async def hang_up(self) -> None:
        """Tell the other end, and leave no text and no waiting reader on the scheduler."""
        for queue in self._queues:
            await queue.get(batch=True)
            await queue.put(b"")
            queue.close()

    def _send(self, number: int | None, name: str, content: object) -> None:
        # Pickled apart, so that content which the other end cannot load fails only its own call.
        self._unsent.append(pickle.dumps((number, name, cloudpickle.dumps(content))))
        self._has_unsent.set()

    async def _deliver(self) -> None:
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            messages, self._unsent = self._unsent, []
            await self._queues[1].put(pickle.dumps(messages))

    async def _receive(self) -> None:
        while parcel := await self._queues[0].get():
            for number, name, content in map(pickle.loads, pickle.loads(parcel)):
                if name not in ("result", "error"):
                    self._handling.add(task := asyncio.create_task(self._handle(number, name, content)))
                    task.add_done_callback(self._handling.discard)
                elif not (reply := self._asked.pop(number)).done():
                    (reply.set_result if name == "result" else reply.set_exception)(pickle.loads(content))
        raise LostError

    async def _handle(self, number: int | None, name: str, content: bytes) -> None:
        try:
            result = await getattr(self._handlers, f"on_{name}")(*pickle.loads(content))
            if number is not None:
                self._send(number, "result", result)
        except Exception as error:
            if number is None:
                self.end(error)
            else:
                self._send(number, "error", _portable(error))


def _portable(error: Exception) -> Exception:
    if isinstance(error, SynthError):
        return error
    if isinstance(error, ImportError):
        return InputError(f"{error}. Install it on every worker.")
    return RuntimeError("".join(traceback.format_exception(error)))
