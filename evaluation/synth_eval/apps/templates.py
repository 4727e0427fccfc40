"""The plan's shapes for an endpoint: a request with placeholders, and paths into the reply."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from synth_eval.apps.base import AppError

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """In one pass, so that an input which looks like a placeholder stays as it is."""
    if isinstance(template, dict):
        return {key: filled(each, values) for key, each in template.items()}
    if isinstance(template, list):
        return [filled(each, values) for each in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return PLACEHOLDER.sub(
        lambda name: each if isinstance(each := values[name[1]], str) else json.dumps(each), template
    )


def value_at(reply: Any, path: str) -> Any:
    try:
        return _walked(reply, re.findall(r"[^.\[\]]+", path.removeprefix("$")))
    except (LookupError, TypeError, ValueError):
        has = f" Its keys are {list(reply)[:10]}." if isinstance(reply, dict) else ""
        raise AppError(f"The application's reply has nothing at '{path}'.{has}") from None


def _walked(value: Any, steps: Sequence[str]) -> Any:
    for place, step in enumerate(steps):
        if step == "*" and isinstance(value, list):
            return [_walked(each, steps[place + 1 :]) for each in value]
        value = value[int(step) if isinstance(value, list) else step]
    return value
