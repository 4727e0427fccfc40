"""Which side has changed a golden since the two last agreed."""

import hashlib
import json
from enum import Enum, auto
from pathlib import Path

from pydantic import ValidationError

from synth.dataset.files import write_atomically
from synth.dataset.journal import beside
from synth.dataset.sync.remote import Remote
from synth.dataset.workspace import workspace
from synth.model.golden import AnyGolden
from synth.model.sync import Synced, SyncState


class Changed(Enum):
    NEITHER = auto()
    HERE = auto()
    THERE = auto()
    BOTH = auto()


def version(golden: AnyGolden | None) -> str:
    """Who approved it and when is left out, since two people who approve the same golden agree."""
    if not golden or not golden.counts:
        return ""
    fields = golden.model_dump(mode="json", exclude={"review"})
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def _is_edit_of(new: AnyGolden | None, old: AnyGolden | None) -> bool:
    """An approval that no longer matches shows an edit by hand, and what it was made to."""
    if not new or not old or new.content_hash == old.content_hash:
        return False
    return old.content_hash in [new.review.content_hash, *(new.review.earlier or [])]


class Memory:
    def __init__(self, dataset: Path, remote: Remote, ref: str) -> None:
        self._path = beside(dataset, "synced")
        try:
            self._state = SyncState.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._state = SyncState()  # without it, more is called a conflict, and nothing is overwritten
        place = f"{remote.name.removesuffix('/').removesuffix('.git')} {remote.path}"
        self._synced = self._state.places.setdefault(place, Synced())
        self._seen = dict(self._synced.refs.get(ref, {}))

    def compare(self, key: str, here: AnyGolden | None, there: AnyGolden | None) -> Changed:
        mine, theirs = version(here), version(there)
        if mine == theirs:
            if mine or self._seen.get(key):
                self.agree(key, mine)
            return Changed.NEITHER
        history, seen = self._synced.history.get(key, []), self._seen.get(key)
        # What went to another branch may have been merged into this one since.
        since = history[history.index(seen) :] if seen in history else history
        if theirs == seen or theirs in since or (seen is None and not there):
            return Changed.HERE
        if mine == seen or (here and here.review.status == "stale"):
            return Changed.THERE
        newer_here, newer_there = _is_edit_of(here, there), _is_edit_of(there, here)
        if mine and (mine in history or not history) and newer_there and not newer_here:
            return Changed.THERE
        if here and there and mine and history[-1:] == [mine] and here.content_hash == there.content_hash:
            return Changed.THERE
        return Changed.HERE if seen is None and theirs and newer_here and not newer_there else Changed.BOTH

    def agree(self, key: str, agreed: str) -> None:
        if self._seen.get(key) != agreed:
            self._synced.history[key] = [
                *(each for each in self._synced.history.get(key, []) if each != agreed),
                agreed,
            ]
            self._seen[key] = agreed

    def save(self, ref: str) -> None:
        self._synced.refs[ref] = self._seen
        workspace(self._path.parent.parent)
        write_atomically(self._path, self._state.model_dump_json().encode())
