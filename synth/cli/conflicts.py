"""Name the goldens that a push or a pull could not merge."""

from rich.console import Console

from synth.cli.terminal import say
from synth.dataset.sync.merge import Merge


def print_conflicts(out: Console, merge: Merge, pull: str) -> None:
    """`pull` is the command that reads the branch which they were met on."""
    for key, golden in merge.conflicts.items():
        say(out, f"Changed both here and in the repo: {key} ({golden.question[:100]})")
    if merge.conflicts:
        say(out, f"For each, keep yours with synth push --ours ID, or take the repo's with {pull} --theirs ID.")
