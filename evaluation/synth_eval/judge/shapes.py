"""The replies that a judge may give. Anything else is asked for again, and then is an error."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, WithJsonSchema, create_model

from synth.llm.replies import strict_schema

Labels = tuple[str, ...]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text.strip()


def _spelling(label: str) -> str:
    return re.sub(r"[\s_-]+", "_", label.casefold().strip(" \n\t.!*\"'"))


def _one_of(labels: Labels) -> Any:
    """Case, spacing and a full stop are forgiven. No other text is taken for a label."""
    known = {_spelling(label): label for label in labels}

    def tidied(given: object) -> object:
        return known.get(_spelling(given), given) if isinstance(given, str) and given not in labels else given

    return Annotated[Literal[labels], BeforeValidator(tidied)]


def _counted(count: int) -> Callable[[Any], Any]:
    def check(entries: Any) -> Any:
        if isinstance(entries, list) and len(entries) != count:
            raise ValueError(f"expected {count} verdicts, received {len(entries)}")
        return entries

    return check


def _in_order(entries: list[Any]) -> list[Any]:
    if sorted(entry.id for entry in entries) != list(range(1, len(entries) + 1)):
        raise ValueError(f"expected each id from 1 to {len(entries)} once")
    return sorted(entries, key=lambda entry: entry.id)


def _entry(**fields: Any) -> Any:
    """Its schema is written in place, which takes fewer tokens than a reference."""
    shape = create_model("Entry", **fields)
    return Annotated[shape, WithJsonSchema(strict_schema(shape))]


def _one_each(entry: Any, count: int) -> Any:
    size = Field(min_length=count, max_length=count)
    return Annotated[list[entry], size, BeforeValidator(_counted(count)), AfterValidator(_in_order)]


@lru_cache(maxsize=512)
def labels_reply(*lists: tuple[str, Labels, int]) -> type[BaseModel]:
    """For each list's key, labels and length: exactly one labelled entry for each item."""
    fields: dict[str, Any] = {
        key: _one_each(_entry(id=int, label=_one_of(labels)), count) for key, labels, count in lists
    }
    return create_model("Reply", reason=str, **fields)


@lru_cache(maxsize=512)
def parts_reply(key: str, part: str, labels: Labels, count: int) -> type[BaseModel]:
    """Each item has at least one part, so that an empty list can never stand for "nothing wrong"."""
    labelled: Any = _entry(text=str, label=_one_of(labels))
    parts: dict[str, Any] = {f"{part}s": Annotated[list[labelled], Field(min_length=1)]}
    items: dict[str, Any] = {key: _one_each(_entry(id=int, **parts), count)}
    return create_model("Reply", **items, reason=str)


@lru_cache(maxsize=512)
def choice_reply(labels: Labels) -> type[BaseModel]:
    return create_model("Reply", reason=str, label=_one_of(labels))


@lru_cache(maxsize=128)
def rating_reply(low: int, high: int, *, optional: bool = False) -> type[BaseModel]:
    score: Any = Annotated[int, Field(ge=low, le=high, strict=True)]
    return create_model("Reply", reason=str, score=score | None if optional else score)


@lru_cache(maxsize=128)
def texts_reply(key: str, most: int) -> type[BaseModel]:
    text: Any = Annotated[str, AfterValidator(_not_blank)]
    texts: dict[str, Any] = {key: Annotated[list[text], Field(min_length=1, max_length=most)]}
    return create_model("Reply", **texts)
