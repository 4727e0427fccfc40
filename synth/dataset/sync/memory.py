"""Which side has changed a golden since the two last agreed."""

import hashlib
import json
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

from pydantic import ValidationError

from synth.dataset.files import write_atomically
from synth.dataset.journal import beside
from synth.dataset.sync.remote import Remote
from synth.dataset.workspace import workspace
from synth.model.golden import AnyGolden
from synth.model.sync import Synced, SyncState

Goldens = Mapping[str, AnyGolden]
_LEFT_OUT_OF_MERGE = "?"


class Changed(Enum):
    NEITHER = auto()
    HERE = auto()
    THERE = auto()
    BOTH = auto()


def version(golden: AnyGolden | None) -> str:
    return _hash_of_fields(golden) if golden and golden.counts else ""


def _hash_of_fields(golden: AnyGolden) -> str:
    """Who approved it and when is left out, since two people who approve the same golden agree."""
    fields = golden.model_dump(mode="json", exclude={"review"})
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def _is_edit_of(new: AnyGolden | None, old: AnyGolden | None) -> bool:
    """An approval that no longer matches shows an edit by hand, and what it was made to."""
    if not new or not old or new.content_hash == old.content_hash:
        return False
    return old.content_hash in [new.review.content_hash, *(new.review.earlier or [])]


class Memory:
    def __init__(self, dataset: Path, remote: Remote, ref: str, there: Goldens) -> None:
        self._path = beside(dataset, "synced")
        try:
            self._state = SyncState.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._state = SyncState()  # without it, more is called a conflict, and nothing is overwritten
        place = f"{remote.name.removesuffix('/').removesuffix('.git')} {remote.path}"
        self._synced = self._state.places.setdefault(place, Synced())
        self._seen = self._synced.refs.setdefault(ref, {})
        self._sent: dict[str, str] = {}
        if ref == remote.default_branch:
            for name, on_branch in self._synced.refs.items():
                if not remote.full_name(name):
                    self._follow_merge(on_branch, there)

    def compare(self, key: str, here: AnyGolden | None, there: AnyGolden | None) -> Changed:
        mine, theirs = version(here), version(there)
        if mine == theirs:
            if mine or self._seen.get(key):
                self.agree(key, mine)
            return Changed.NEITHER
        history, seen = self._synced.history.get(key, []), self._seen.get(key)
        if seen == _LEFT_OUT_OF_MERGE:
            return Changed.BOTH
        newer_here, newer_there = _is_edit_of(here, there), _is_edit_of(there, here)
        is_behind = bool(mine) and newer_there and not newer_here
        # What went to another branch may have been merged into this one since.
        since = history[history.index(seen) :] if seen in history else history
        if theirs == seen or theirs in since or (seen is None and not there):
            return Changed.BOTH if is_behind else Changed.HERE  # behind, if an older copy of the file was put back
        if mine == seen or (is_behind and (mine in history or not history)):
            return Changed.THERE
        if here and here.review.status == "stale":
            if seen is None and _hash_of_fields(here) == theirs:
                return Changed.HERE
            if newer_there or not here.review.earlier or _hash_of_fields(here) in history:  # no edit is lost
                return Changed.THERE
        if here and there and mine and history[-1:] == [mine] and here.content_hash == there.content_hash:
            return Changed.THERE
        return Changed.HERE if seen is None and theirs and newer_here and not newer_there else Changed.BOTH

    def agree(self, key: str, agreed: str) -> None:
        if self._seen.get(key) != agreed:
            self._seen[key] = agreed
            self._note(key, agreed)

    def send(self, key: str, sent: str) -> None:
        """It holds only for the branch that is pushed to, which may be a new one."""
        if self._seen.get(key) == _LEFT_OUT_OF_MERGE:
            del self._seen[key]
        self._sent[key] = sent
        self._note(key, sent)

    def save(self, pushed_to: str | None = None) -> None:
        if pushed_to:
            self._synced.refs[pushed_to] = self._seen | self._sent
        workspace(self._path.parent.parent)
        write_atomically(self._path, self._state.model_dump_json().encode())

    def _note(self, key: str, latest: str) -> None:
        self._synced.history[key] = [*(each for each in self._synced.history.get(key, []) if each != latest), latest]

    def _follow_merge(self, on_branch: dict[str, str], there: Goldens) -> None:
        """A deleted branch was merged if some of its changes have arrived. Then a colleague may have undone others."""
        history = self._synced.history
        changes = {
            key: (sent, version(there.get(key)))
            for key, sent in on_branch.items()
            if sent != self._seen.get(key, "") and history.get(key, [])[-1:] == [sent]
        }
        if any(sent == now for sent, now in changes.values()):
            for key, (sent, now) in changes.items():
                is_undone = now != sent and (not now or now in history[key])
                self._seen[key] = _LEFT_OUT_OF_MERGE if is_undone else sent
