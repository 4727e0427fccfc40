"""Ids for goldens that have none."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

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


def check_ids(given: Iterable[str], known: Container[str], dataset: Path) -> None:
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{dataset} has no golden with the id {', '.join(unknown)}. Nothing was changed.")
