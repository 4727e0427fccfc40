"""The replies that a judge may give. Anything else is asked for again, and then is an error."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model
from typing_extensions import TypeAliasType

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


def _one_each(key: str, entry: Any, count: int) -> Any:
    """Entries under their items' numbers, so that none can slip to another item, at half the tokens of an id field."""

    def counted(entries: object) -> object:
        if isinstance(entries, dict | list) and len(entries) != count:
            raise ValueError(f"expected {count} verdicts, received {len(entries)}")
        return entries

    # The short name is written once for each item.
    fields: dict[str, Any] = dict.fromkeys(map(str, range(1, count + 1)), TypeAliasType(key[0].upper(), entry))
    return Annotated[create_model(key.title(), **fields), BeforeValidator(counted)]


@lru_cache(maxsize=512)
def labels_reply(*lists: tuple[str, Labels, int]) -> type[BaseModel]:
    """For each list's key, labels and length: exactly one label for each item."""
    fields: dict[str, Any] = {key: _one_each(key, _one_of(labels), count) for key, labels, count in lists}
    return create_model("Reply", reason=str, **fields)


@lru_cache(maxsize=512)
def parts_reply(key: str, labels: Labels, count: int) -> type[BaseModel]:
    """A label for an item that is all one part, or else its parts. An empty list cannot stand for "nothing wrong"."""
    label = _one_of(labels)
    part: Any = create_model("Part", text=str, label=label)
    items: dict[str, Any] = {key: _one_each(key, label | Annotated[list[part], Field(min_length=1)], count)}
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
