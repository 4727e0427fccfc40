"""The application under test: from what `--app` names to an object that answers."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from synth.errors import InputError
from synth_eval.apps.base import App, AppError, Reference, Reply
from synth_eval.apps.spec import AppSpec
from synth_eval.judge.session import Session

__all__ = ["CHOICES", "App", "AppError", "AppSpec", "Reply", "open_app"]

CHOICES = "module:function, an HTTP URL, model:MODEL, baseline (with --docs) or reference (the goldens' own answers)"


@asynccontextmanager
async def open_app(spec: AppSpec, session: Session) -> AsyncIterator[App]:
    """A model that it needs comes from the session, so it shares the judge's limits and one embedded server."""
    async with aclosing(await _app(spec, session)) as app:
        yield app


async def _app(spec: AppSpec, session: Session) -> App:
    if spec.name == "reference":
        return Reference()
    if spec.name == "baseline" or spec.name.startswith("model:"):
        from synth_eval.apps.model import Baseline, ModelApp

        if spec.name == "baseline":
            return await Baseline.over_docs(spec, session)
        return ModelApp(session.pool.get(spec.name.removeprefix("model:"), live=True), spec.system_prompt, session)
    if spec.is_url:
        from synth_eval.apps.http import HttpApp

        return HttpApp(spec)
    if re.fullmatch(r".+:\w[\w.]*", spec.name):
        from synth_eval.apps.function import FunctionApp

        return await FunctionApp.load(spec)
    raise InputError(f"'{spec.label}' names no application. --app takes {CHOICES}.")
