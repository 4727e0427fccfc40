"""Push and pull."""

import random
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from synth.dataset.changes import write_lock
from synth.dataset.content import Content
from synth.dataset.files import check_name, save_goldens
from synth.dataset.identity import check_ids
from synth.dataset.spellings import Notice
from synth.dataset.sync.git import GitError, ask
from synth.dataset.sync.memory import Goldens, Memory
from synth.dataset.sync.merge import Merge, to_pull, to_push
from synth.dataset.sync.remote import Remote
from synth.dataset.working_file import WorkingFile
from synth.errors import InputError

TRIES = 10


@dataclass
class Pushed:
    merge: Merge
    met: str | None
    """The branch that the goldens were compared with."""
    commit: str | None = None
    diff: str = ""


def push(
    dataset: Path,
    goldens: Goldens,
    remote: Remote,
    branch: str,
    overrule: Collection[str],
    notice: Notice,
    *,
    dry_run: bool,
) -> Pushed:
    if branch.startswith("-") or branch == "HEAD" or not ask("check-ref-format", "--normalize", f"refs/heads/{branch}"):
        raise InputError(f"'{branch}' cannot be a branch's name.")
    if remote.has_checked_out(branch):
        raise InputError(f"{branch} is checked out in {remote.name}, which Synth leaves alone. Name another --branch.")
    remote.look()
    for attempt in range(1, TRIES + 1):
        start = branch if remote.tip(branch) else remote.default_branch
        parent = remote.fetch(f"refs/heads/{start}" if start else "HEAD") if start or "HEAD" in remote.tips else None
        content = remote.read(parent, notice) or Content(Path(remote.path))
        there = content.by_id()
        memory = Memory(dataset, remote, start or "", there)
        pushed = Pushed(merge := to_push(goldens, there, memory, overrule), start)
        if merge.conflicts:
            return pushed
        if merge.updates:
            kept = [golden for key, golden in (there | merge.updates).items() if key not in merge.removed]
            tree = remote.tree_with(parent, content.encode(kept))
            if dry_run:
                return Pushed(merge, start, diff=remote.diff(parent, tree))
            pushed.commit = remote.commit(parent, tree, merge.message())
            if not _landed(remote, pushed.commit, branch, parent if start == branch else None, attempt):
                continue
        if not dry_run:
            memory.save(branch if pushed.commit else None)
        return pushed
    raise InputError(f"{branch} moved {TRIES} times while this push was being made. Run it again.")


def _landed(remote: Remote, commit: str, branch: str, old_tip: str | None, attempt: int) -> bool:
    try:
        remote.push(commit, branch)
    except GitError as error:
        time.sleep(random.uniform(0.1, 0.3) * attempt)  # lets the push that beat this one end
        remote.look()
        if remote.tip(branch) == old_tip:
            raise InputError(f"{remote.name} refused the push. {error}") from error
        return False
    return True


def pull(
    dataset: Path, remote: Remote, refs: list[str | None], overrule: Collection[str], notice: Notice
) -> tuple[str, Merge]:
    """From the first of `refs` that has the file. None is the default branch."""
    check_name(dataset)
    remote.look()
    ref, content = _first_with_file(remote, refs, notice)
    there = content.by_id()
    with write_lock(dataset):
        if not dataset.exists():
            save_goldens(dataset, [])
    file = WorkingFile(dataset, notice)
    memory = Memory(dataset, remote, ref, there)
    with file.current() as here:
        check_ids(overrule, {**here, **there}, dataset)
        merge = to_pull(here, there, memory, overrule)
        file.put(merge.updates)
    memory.save()
    file.save()
    return ref, merge


def _fetched(remote: Remote, ref: str) -> str:
    try:
        return remote.fetch(ref)
    except GitError as error:
        if ref in remote.tips:
            raise
        raise InputError(f"{remote.name} gave no commit {ref}. Push it there, or name a branch with --ref.") from error


def _first_with_file(remote: Remote, refs: list[str | None], notice: Notice) -> tuple[str, Content]:
    tried = []
    for ref in (ref or remote.default_branch or "HEAD" for ref in refs):
        if full := remote.full_name(ref):
            if content := remote.read(_fetched(remote, full), notice):
                return ref.removeprefix("refs/heads/"), content
            tried.append(ref)
    if tried:
        raise InputError(f"{remote.name} has no {remote.path} on {' or '.join(tried)}. Name it with --path and --ref.")
    raise InputError(
        f"{remote.name} has no branch or tag called {refs[-1]}. Name one, or a whole commit id, with --ref."
    )
