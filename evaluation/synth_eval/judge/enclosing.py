"""The run that a user's own metric is a part of, for the built-in metrics that it calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from synth_eval.judge.session import Session

_enclosing: ContextVar[Session | None] = ContextVar("enclosing", default=None)


@contextmanager
def enclosed_in(session: Session) -> Iterator[None]:
    token = _enclosing.set(session)
    try:
        yield
    finally:
        _enclosing.reset(token)


def inner_session() -> Session:
    """With the run's cache and judge. Not the run's own session, whose event loop the caller may be blocking."""
    run = _enclosing.get()
    return Session(run.calls, run.observer, run.judge) if run else Session()
