"""Ids for goldens that have none."""

import hashlib
from collections.abc import Container, Sequence

from synth.dataset.content import Content
from synth.errors import InputError
from synth.model.golden import AnyGolden


def new_id(question: str, taken: Container[str | None]) -> str:
    """From the question, so that every copy of a file gives its goldens the same ids."""
    found = " ".join(question.split())
    while (found := "g_" + hashlib.sha256(found.encode(errors="replace")).hexdigest()[:10]) in taken:
        pass
    return found


def ids_of(goldens: Sequence[AnyGolden]) -> list[str]:
    taken = {golden.id for golden in goldens}
    last: dict[str, str] = {}  # so that a question asked many times does not walk its whole chain each time
    ids = []
    for golden in goldens:
        if not (found := golden.id):
            found = last[golden.question] = new_id(last.get(golden.question, golden.question), taken)
            taken.add(found)
        ids.append(found)
    return ids


def by_id(content: Content) -> dict[str, AnyGolden]:
    """In file order. An id that is given here reaches the file when its golden first changes."""
    found: dict[str, AnyGolden] = {}
    for key, golden in zip(ids_of(content.goldens), content.goldens, strict=True):
        if key in found:
            raise InputError(
                f"{content.place(golden)}: the id '{key}' is also at {content.place(found[key])}. Delete it from one."
            )
        found[key] = golden if golden.id else golden.model_copy(update={"id": key})
        if not golden.id:
            content.stands_for(found[key], golden)
    return found
