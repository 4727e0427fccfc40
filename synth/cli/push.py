"""`synth push`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from synth.cli.dataset_options import DEFAULT_BRANCH, file_argument, repo_options
from synth.cli.options import json_option
from synth.cli.settings import ConfiguredCommand, setting
from synth.cli.text import plural, printable

if TYPE_CHECKING:
    from synth.dataset.sync.memory import Goldens
    from synth.dataset.sync.transfer import Pushed


@click.command("push", cls=ConfiguredCommand)
@file_argument
@repo_options
@setting(
    "--branch", default=DEFAULT_BRANCH, show_default=True, metavar="NAME", help="Made from the default branch if new."
)
@click.option("--pr", is_flag=True, help="Open a pull request too, through gh or glab.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option("--ours", multiple=True, metavar="ID", help="Push this golden over the repo's version. Repeatable.")
@json_option
def command(
    file: Path, repo: str, path: str, branch: str, pr: bool, dry_run: bool, ours: tuple[str, ...], as_json: bool
) -> int:
    """Commit the approved goldens in FILE to a branch, merged by id with those that are there.

    It uses your own git and credentials, never forces, and touches no working tree. Exits 1 if a golden was changed
    on both sides.

    \b
    Example:
      synth push goldens.jsonl --repo git@github.com:acme/app.git --pr
    """
    from synth.cli.conflicts import print_conflicts
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.files import goldens_by_id
    from synth.dataset.identity import check_ids
    from synth.dataset.sync.pull_request import hosted, open_pull_request
    from synth.dataset.sync.remote import Remote, address_of
    from synth.dataset.sync.transfer import push

    terminal = Terminal()
    goldens = goldens_by_id(file, terminal.notice)
    check_ids(ours, goldens, file)
    address, request = address_of(repo), None
    with Remote(hosted(address) if pr else address, path) as remote:
        pushed = push(file, goldens, remote, branch, ours, terminal.notice, dry_run=dry_run)
        pull = f"synth pull --ref {pushed.met}" if pushed.met else "synth pull"
        print_conflicts(terminal.err, pushed.merge, pull)
        for notice in _left_out(goldens, pushed, pull):
            terminal.notice(notice)
        if not as_json:
            _print(pushed, f"{remote.path} on {branch} of {remote.name}")
        is_ahead = pushed.commit or remote.tip(branch) not in (None, remote.tips.get("HEAD"))
        if pr and is_ahead and not dry_run and not pushed.merge.conflicts:
            message = pushed.merge.message() if pushed.commit else f"Update goldens\n\nThe goldens on {branch}.\n"
            request = open_pull_request(remote, branch, message)
    if as_json:
        print_json(pushed.merge.ids() | {"branch": branch, "commit": pushed.commit, "pull_request": request})
    elif request:
        click.echo(printable(request))
    return int(bool(pushed.merge.conflicts))


def _left_out(goldens: "Goldens", pushed: "Pushed", pull: str) -> list[str]:
    waiting = Counter(golden.review.status for golden in goldens.values() if golden.standing == "pending")
    reasons = {
        "not reviewed yet": waiting["pending"],
        "not approved as they now read; approve them again with synth review": waiting["approved"],
        f"changed or removed in the repo; {pull} brings that here": len(pushed.merge.newer_there),
    }
    return [f"Left out {plural(count, 'golden')}: {reason}." for reason, count in reasons.items() if count]


def _print(pushed: "Pushed", place: str) -> None:
    for line in pushed.diff.split("\n")[:-1]:
        indent = len(line[1:]) - len(line[1:].lstrip(" ")) + 1
        click.secho(line[:indent] + printable(line[indent:]), fg={"+": "green", "-": "red"}.get(line[:1]))
    if pushed.merge.conflicts:
        outcome = f"Nothing was pushed: {plural(len(pushed.merge.conflicts), 'conflict')} with {place}."
    elif pushed.commit:
        outcome = f"Pushed {pushed.commit[:10]} to {place}: {pushed.merge.summary()}."
    elif pushed.merge.updates:
        outcome = f"Would push to {place}: {pushed.merge.summary()}."
    else:
        outcome = f"Nothing new for {place}."
    click.echo(printable(outcome))
