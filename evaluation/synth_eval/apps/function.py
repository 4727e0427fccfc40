"""A Python function as the application. It runs on other threads, so that one that hangs holds nothing up."""

import asyncio
import inspect
import sys
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from synth.errors import InputError
from synth.model.interaction import Turn
from synth_eval.apps.base import App, AppError, messages_of
from synth_eval.apps.loading import digest_of_own_code, imported
from synth_eval.apps.spec import AppSpec
from synth_eval.apps.threads import loop_on_a_thread, on_a_thread
from synth_eval.masking import masked_error


class FunctionApp(App):
    def __init__(self, spec: AppSpec, function: Callable[..., Any]) -> None:
        self.timeout = spec.timeout
        self.function = function
        try:
            signature = inspect.signature(function)
        except ValueError:  # some built-in functions have none
            self.wanted = set()
            return
        self.wanted = {*list(signature.parameters)[1:]} & {"turns", "messages", "thread_id"}
        try:
            signature.bind("", **dict.fromkeys(self.wanted))
        except TypeError as error:
            raise InputError(f"{spec.name} must take the input as its one argument: {error}.") from error

    @classmethod
    async def load(cls, spec: AppSpec) -> "FunctionApp":
        """Away from this event loop, since a module may run one of its own as it loads."""
        before = set(sys.modules)
        app = cls(spec, await on_a_thread(partial(imported, spec.name)))
        app.version = digest_of_own_code(sys.modules.keys() - before)
        return app

    async def _call(self, turns: Sequence[Turn], thread_id: str | None) -> object:
        offered = {
            "turns": list(turns[:-1]),
            "messages": messages_of(turns),
            "thread_id": thread_id or uuid.uuid4().hex,
        }
        call = partial(self.function, turns[-1].content, **{name: offered[name] for name in self.wanted})
        given = await on_a_thread(partial(_guarded, call))
        if inspect.isawaitable(given) or isinstance(given, AsyncIterator):
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(given), self._loop))
        return given

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        """One for all calls, as the application's clients belong to the loop that first used them."""
        return loop_on_a_thread()

    async def aclose(self) -> None:
        if "_loop" in vars(self):
            self._loop.call_soon_threadsafe(self._loop.stop)


def _guarded(call: Callable[[], Any]) -> Any:
    try:
        given = call()
        return "".join(given) if isinstance(given, Iterator) else given
    except BaseException as error:
        raise _raised(error) from error


async def _awaited(given: Any) -> Any:
    try:
        return "".join([piece async for piece in given]) if isinstance(given, AsyncIterator) else await given
    except BaseException as error:
        if (task := asyncio.current_task()) and task.cancelling():  # its time is up
            raise asyncio.CancelledError from None
        raise _raised(error) from error


def _raised(error: BaseException) -> AppError:
    return AppError(f"The application raised {type(error).__name__}: {masked_error(str(error))[:1000]}")
