"""What a push or a pull would do, golden by golden."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from synth.dataset.sync.memory import Changed, Goldens, Memory, version
from synth.dataset.verdicts import with_review
from synth.model.golden import AnyGolden

IDS_IN_A_MESSAGE = 200


@dataclass
class Merge:
    added: dict[str, AnyGolden] = field(default_factory=dict)
    changed: dict[str, AnyGolden] = field(default_factory=dict)
    removed: dict[str, AnyGolden] = field(default_factory=dict)
    conflicts: dict[str, AnyGolden] = field(default_factory=dict)
    newer_there: list[str] = field(default_factory=list)

    @property
    def updates(self) -> dict[str, AnyGolden]:
        return self.added | self.changed | self.removed

    def ids(self) -> dict[str, list[str]]:
        return {name: list(getattr(self, name)) for name in ("added", "changed", "removed", "conflicts")}

    def summary(self) -> str:
        return f"{len(self.added):,} added, {len(self.changed):,} changed, {len(self.removed):,} removed"

    def message(self) -> str:
        """Ids only, since hosts act on words in a message, such as 'fixes #1' in a question."""
        parts = [f"Update goldens: {self.summary()}"]
        for name, keys in self.ids().items():
            lines = [f"    {re.sub(r'[^A-Za-z0-9_.-]', '_', key)[:80]}" for key in keys[:IDS_IN_A_MESSAGE]]
            more = [f"    and {len(keys) - len(lines):,} more"] * (len(keys) > len(lines))
            parts += [f"{name.title()}:", "\n".join(lines + more)] * bool(keys)
        return "\n\n".join(parts) + "\n"


def to_push(here: Goldens, there: Goldens, memory: Memory, overrule: Collection[str]) -> Merge:
    merge = Merge()
    for key, mine in here.items():
        theirs = there.get(key)
        changed = memory.compare(key, mine, theirs)
        if mine.standing == "pending":
            continue
        if changed is Changed.NEITHER:
            lacks_verdict = (
                theirs and not theirs.approved and (theirs.review.status == "approved" or not theirs.review.at)
            )
            if mine.approved and lacks_verdict:
                merge.changed[key] = mine
        elif changed is Changed.HERE or key in overrule:
            (merge.removed if not mine.approved else merge.changed if theirs else merge.added)[key] = mine
            memory.send(key, version(mine))
        elif changed is Changed.BOTH:
            merge.conflicts[key] = mine
        else:
            merge.newer_there.append(key)
    return merge


def to_pull(here: Goldens, there: Goldens, memory: Memory, overrule: Collection[str]) -> Merge:
    merge = Merge()
    for key in dict.fromkeys([*here, *there]):
        mine, theirs = here.get(key), there.get(key)
        changed = memory.compare(key, mine, theirs) if mine else Changed.THERE
        if mine and changed is Changed.NEITHER:
            unreviewed = mine.standing == "pending" and (mine.review.status == "approved" or not mine.review.at)
            if theirs and theirs.approved and unreviewed:
                merge.changed[key] = theirs
        elif changed is Changed.THERE or key in overrule:
            if theirs:
                (merge.changed if mine else merge.added)[key] = theirs
            elif mine:  # kept as rejected, or generating would bring it back
                merge.removed[key] = with_review(
                    mine, status="rejected", note="Removed from the repo.", by=None, at=None
                )
            memory.agree(key, version(theirs))
        elif mine and changed is Changed.BOTH:
            merge.conflicts[key] = mine
    return merge
