"""A Python function as the application. It runs on other threads, so that one that hangs holds nothing up."""

import asyncio
import hashlib
import inspect
import site
import sys
import sysconfig
import threading
import uuid
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth.model.interaction import Turn
from synth_eval.apps.base import App, AppError, messages_of
from synth_eval.apps.spec import AppSpec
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
        app = cls(spec, await _on_a_thread(partial(_imported, spec.name)))
        app.version = _digest_of_own_code(sys.modules.keys() - before)
        return app

    async def _call(self, turns: Sequence[Turn], thread_id: str | None) -> object:
        offered = {
            "turns": list(turns[:-1]),
            "messages": messages_of(turns),
            "thread_id": thread_id or uuid.uuid4().hex,
        }
        call = partial(self.function, turns[-1].content, **{name: offered[name] for name in self.wanted})
        given = await _on_a_thread(partial(_guarded, call))
        if inspect.isawaitable(given) or isinstance(given, AsyncIterator):
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(given), self._loop))
        return given

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        """One for all calls, as the application's clients belong to the loop that first used them."""
        loop = asyncio.new_event_loop()
        loop.set_default_executor(_DAEMONS)
        threading.Thread(target=_serve, args=[loop], name="synth-app", daemon=True).start()
        return loop

    async def aclose(self) -> None:
        if "_loop" in vars(self):
            self._loop.call_soon_threadsafe(self._loop.stop)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):
        loop.run_forever()


class _Daemons(ThreadPoolExecutor):
    """A thread for each call. Unlike a pool's own, the process does not wait for it as it ends."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(work(*args, **options))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return outcome


_DAEMONS = _Daemons()


async def _on_a_thread(work: Callable[[], Any]) -> Any:
    return await asyncio.get_running_loop().run_in_executor(_DAEMONS, work)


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


def _digest_of_own_code(modules: Iterable[str]) -> str:
    """A changed prompt or retriever is seldom in the file of the function itself."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    # Read statically, since a lazy module loads itself when it is asked for anything.
    files = (inspect.getattr_static(sys.modules.get(name), "__file__", None) for name in sorted(modules))
    digest = hashlib.sha256()
    for file in (Path(each) for each in files if isinstance(each, str)):
        if not any(map(file.is_relative_to, installed)) and file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _imported(name: str) -> Callable[..., Any]:
    place, _, attribute = name.rpartition(":")
    is_file = place.endswith(".py")
    sys.path[:0] = {str(Path(place).resolve().parent if is_file else Path.cwd()), str(Path.cwd())} - {*sys.path}
    try:
        module = import_module(Path(place).stem if is_file else place)
        found = reduce(getattr, attribute.split("."), module)
    except (Exception, SystemExit) as error:
        cause = masked_error(f"{type(error).__name__}: {error}")
        raise InputError(f"Cannot load the application {name}: {cause}.") from error
    if not callable(found):
        raise InputError(f"The application {name} is a {type(found).__name__}. Name a function.")
    return found
