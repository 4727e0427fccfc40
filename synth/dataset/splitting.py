"""Split goldens by document, so that tuning on one part tells nothing about the other."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from synth.errors import InputError
from synth.model.golden import AnyGolden


def split_by_document(
    goldens: Sequence[AnyGolden], test_size: float, seed: int
) -> tuple[list[AnyGolden], list[AnyGolden]]:
    if not 0 < test_size < 1:
        raise InputError("test_size must be between 0 and 1.")
    groups = _groups(goldens)
    if len(groups) < 2:
        raise InputError(
            "These goldens cannot be split by document: they all rest on one, or on documents that they link."
        )
    # By hash, so that the order of documents is the same when the dataset has grown.
    order = sorted(groups, key=lambda name: hashlib.sha256(f"{seed}\0{name}".encode(errors="replace")).digest())
    wanted, test = test_size * len(goldens), set[int]()
    for name in order:
        size = len(test) + len(groups[name])
        if size < len(goldens) and abs(size - wanted) < abs(len(test) - wanted):
            test.update(groups[name])
    test = test or set(groups[min(order, key=lambda name: len(groups[name]))])
    return [golden for at, golden in enumerate(goldens) if at not in test], [goldens[at] for at in sorted(test)]


def _groups(goldens: Sequence[AnyGolden]) -> dict[str, list[int]]:
    """Documents that one golden draws on go together."""
    joined: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := joined.get(name, name)) != name:
            joined[name] = joined.get(parent, parent)
            name = parent
        return name

    documents = [golden.sources or golden.context or [golden.question] for golden in goldens]
    for names in documents:
        first, *others = sorted(map(root, names))
        joined.update(dict.fromkeys(others, first))
    groups = defaultdict(list)
    for at, names in enumerate(documents):
        groups[root(names[0])].append(at)
    return groups
