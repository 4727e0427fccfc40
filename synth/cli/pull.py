"""`synth pull`."""

from pathlib import Path

import click

from synth.cli.dataset_options import DEFAULT_BRANCH, repo_options
from synth.cli.options import json_option, output_option
from synth.cli.settings import ConfiguredCommand
from synth.cli.text import printable


@click.command("pull", cls=ConfiguredCommand)
@repo_options
@output_option
@click.option(
    "--ref", metavar="NAME", help=f"A branch, tag or commit.  [default: the default branch, else {DEFAULT_BRANCH}]"
)
@click.option("--theirs", multiple=True, metavar="ID", help="Take the repo's version of this golden. Repeatable.")
@json_option
def command(repo: str, path: str, output: Path, ref: str | None, theirs: tuple[str, ...], as_json: bool) -> int:
    """Merge a repo's goldens into FILE by id, without undoing its review. Exits 1 if one was changed on both sides.

    \b
    Example:
      synth pull --repo git@github.com:acme/app.git -o goldens.jsonl
    """
    from synth.cli.conflicts import print_conflicts
    from synth.cli.terminal import Terminal, print_json
    from synth.dataset.sync.remote import Remote, address_of
    from synth.dataset.sync.transfer import pull

    terminal = Terminal()
    with Remote(address_of(repo), path) as remote:
        ref, merge = pull(output, remote, [ref] if ref else [None, DEFAULT_BRANCH], theirs, terminal.notice)
    print_conflicts(terminal.err, merge, f"synth pull --ref {ref}")
    if as_json:
        print_json(merge.ids() | {"ref": ref})
    else:
        click.echo(printable(f"Pulled {remote.path} on {ref} of {remote.name} into {output}: {merge.summary()}."))
    return int(bool(merge.conflicts))
