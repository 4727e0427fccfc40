"""What a metric is, in a form that tells two runs whether they measured the same thing."""

import inspect
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel

from synth.llm.cache import cache_key
from synth_eval.metrics.base import BaseMetric
from synth_eval.metrics.metric import Metric, parameters_of
from synth_eval.results import About

# The judge is recorded by itself, and the rest change no score.
_BESIDE_THE_POINT = {"model", "flaky", "include_reason", "verbose_mode", "async_mode"}


def about(metric: BaseMetric) -> About:
    if not isinstance(metric, Metric):
        own = [type(metric).__qualname__, metric.threshold, *_settings(metric)]
        return About(metric.__name__, "", "custom", _digest(own))
    given = {name: getattr(metric, name) for name in parameters_of(type(metric)) if name not in _BESIDE_THE_POINT}
    return About(metric.label, metric.key, metric.category, _digest([metric.key, given]))


def _settings(metric: BaseMetric) -> Iterator[tuple[str, object]]:
    """Of a user's own metric: the plain values that it took and keeps under the same names."""
    for name in inspect.signature(type(metric).__init__).parameters:
        value = vars(metric).get(name)
        parts = value if isinstance(value, list | tuple) else [value]
        if name not in _BESIDE_THE_POINT and all(isinstance(part, str | int | float) for part in parts):
            yield name, value


def _digest(value: object) -> str:
    return cache_key(json.dumps(value, default=_plain, skipkeys=True))[:10]


def _plain(value: Any) -> object:
    """Never an object's address, which would differ from run to run."""
    if isinstance(value, BaseMetric):
        return about(value).definition
    if isinstance(value, type):
        return value.model_json_schema() if issubclass(value, BaseModel) else value.__qualname__
    if isinstance(value, BaseModel):
        return dict(value)
    return [getattr(value, each.name) for each in fields(value)] if is_dataclass(value) else type(value).__qualname__
