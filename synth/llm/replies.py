"""The schema that a model is sent, and the local check of what it sends back."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from synth.errors import ReplyError

Reply = TypeVar("Reply", bound=BaseModel)

_DECODER = json.JSONDecoder(strict=False)
_OBJECT_START = re.compile(r'\{\s*"')
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*"?)|,(?=\s*[}\]])')


@lru_cache(maxsize=256)
def strict_schema(reply: type[BaseModel]) -> dict[str, Any]:
    """The reply's JSON Schema in the form that strict mode wants, less the titles, which only cost tokens."""
    schema = reply.model_json_schema()
    for shape in [schema, *schema.get("$defs", {}).values()]:
        shape.pop("title", None)
        if "properties" in shape:
            shape |= {"additionalProperties": False, "required": list(shape["properties"])}
            for part in shape["properties"].values():
                part.pop("title", None)
                part.pop("default", None)
    return schema


def schema_instruction(reply: type[BaseModel]) -> str:
    return "Reply with JSON that fits this schema: " + json.dumps(strict_schema(reply), separators=(",", ":"))


def parse_reply(text: str, reply: type[Reply]) -> Reply:
    try:
        parsed = reply.model_validate(_outermost_object(text))
        parsed.model_dump_json()  # half of a surrogate pair is read, but can never be saved
        return parsed
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise ReplyError(f"the reply does not fit its schema ({field}: {first['msg']})") from error
    except (ValueError, RecursionError) as error:
        raise ReplyError(f"the reply is not JSON: {text[:80]!r}") from error


def _outermost_object(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except ValueError:
        # Tags inside a string are its own, so whole JSON is looked for before any are cut at.
        for whole in (text, text.partition("</think>")[2]):
            with suppress(ValueError):
                return _DECODER.decode(whole.strip().strip("`").removeprefix("json"))
        # What comes before a closing think tag is scratch work, whatever JSON it holds.
        final = text.rpartition("</think>")[2].partition("<think>")[0]
        tidied = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or "", final[final.index("{") :])
        first, end = _DECODER.raw_decode(tidied)
        # One of two could be quoted from the text under judgement, and nothing says which.
        if (second := _OBJECT_START.search(tidied, end)) and _DECODER.raw_decode(tidied, second.start())[0] != first:
            raise ValueError("it holds two objects") from None
        return first
