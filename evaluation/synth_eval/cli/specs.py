"""A metric as it is typed after `--metric`: NAME[:key=value,...]."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth_eval.metrics.catalog import find
from synth_eval.metrics.metric import Metric, parameters_of
from synth_eval.metrics.parameters import Parameter

_KEY = re.compile(r"\s*([A-Za-z][\w-]*)\s*=\s*")
_NEXT_KEY = re.compile(rf",(?={_KEY.pattern})|\Z")
_DECODER = json.JSONDecoder()


def metric_from(spec: str) -> Metric[Any]:
    name, _, rest = spec.partition(":")
    kind = find(name)
    parameters = parameters_of(kind)
    given: dict[str, Any] = {}
    for key, text in _pairs(rest, kind.key):
        if key in given:
            raise InputError(f"'{key}' is given twice for {kind.key}. Separate the items of a list with |.")
        given[key] = _value(text, parameters.get(key, parameters.get(key.removeprefix("expected_"))))
    return kind(**given)


def _pairs(text: str, metric: str) -> Iterator[tuple[str, str]]:
    """A comma ends a value only before the next key, and never inside JSON."""
    place = 0
    while text[place:].strip():
        if not (key := _KEY.match(text, place)):
            raise InputError(f"Write the parameters as {metric}:key=value,key=value. See `synth metrics {metric}`.")
        least_end = key.end()
        with suppress(ValueError, RecursionError):
            least_end = _DECODER.raw_decode(text, key.end())[1]
        end = _NEXT_KEY.search(text, least_end)
        assert end  # the end of the text always matches
        yield key[1].replace("-", "_"), text[key.end() : end.start()].strip()
        place = end.end()


def _value(text: str, parameter: Parameter | None) -> Any:
    match parameter.kind if parameter else None:
        case "json":
            source = Path(text[1:]).read_bytes() if text.startswith("@") else text
            try:
                return json.loads(source)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"'{parameter and parameter.name}' must be JSON, or @FILE with JSON ({error})."
                ) from error
        case "string_list":
            with suppress(ValueError, RecursionError):
                if isinstance(listed := json.loads(text), list):
                    return [each if isinstance(each, str) else json.dumps(each) for each in listed]
            if _is_quoted(text):
                return [json.loads(text)]
            separator = "|" if "|" in text or (parameter and parameter.prose) else ","
            return [each.strip() for each in text.split(separator)]
        case "number" if text.lower() in ("none", "null"):
            return None
    return json.loads(text) if _is_quoted(text) else text


def _is_quoted(text: str) -> bool:
    with suppress(ValueError):
        return text.startswith('"') and isinstance(json.loads(text), str)
    return False
