"""`synth review`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synth.cli.dataset_options import docs_options, document_files, file_argument
from synth.cli.options import context_config
from synth.cli.settings import ConfiguredCommand, setting
from synth.cli.text import plural, printable
from synth.errors import InputError

if TYPE_CHECKING:
    from synth.dataset.working_file import WorkingFile
    from synth.model.golden import AnyGolden, Status
    from synth.observer import Observer


@click.command("review", cls=ConfiguredCommand)
@file_argument
@click.option("--approve", multiple=True, metavar="ID", help="Approve this golden, without the page. Repeatable.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this golden, without the page. Repeatable.")
@click.option("--note", metavar="TEXT", help="Why, for --approve and --reject.")
@click.option(
    "--import",
    "sheet",
    type=click.Path(path_type=Path),
    metavar="SHEET",
    help="Take verdicts and edits from a .xlsx or .csv that synth convert made.",
)
@setting(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The page's port.  [default: a free one]"
)
@setting("--no-browser", is_flag=True, help="Print the page's address, and do not open it.")
@docs_options
def command(
    file: Path, approve: tuple[str, ...], reject: tuple[str, ...], note: str | None, sheet: Path | None, **options: Any
) -> int:
    """Approve, reject and edit the goldens in FILE, on a page that only this machine can open.

    With --docs, the page also shows which evidence has changed, and a golden added by hand can cite them.

    \b
    Examples:
      synth review goldens.jsonl --docs docs/
      synth review goldens.jsonl --reject g_3f9c1a7be2 --note "too vague"
      synth review goldens.jsonl --import for-experts.xlsx
    """
    from synth.cli.terminal import Terminal
    from synth.dataset.sync.git import reviewer
    from synth.dataset.working_file import WorkingFile

    if both := set(approve) & set(reject):
        raise InputError(f"{min(both)} is given to both --approve and --reject. Choose one.")
    if sheet and (approve or reject):
        raise InputError("Give --import in one command, and --approve or --reject in another.")
    terminal = Terminal()
    working, by = WorkingFile(file, terminal.notice), reviewer(file)
    if sheet:
        return _import(working, sheet, by, terminal)
    if approve or reject:
        verdicts: dict[str, Status] = {**dict.fromkeys(approve, "approved"), **dict.fromkeys(reject, "rejected")}
        _judge(working, verdicts, by, note, terminal)
    else:
        _serve(working, by, options, terminal)
    return 0


def _judge(file: "WorkingFile", verdicts: "dict[str, Status]", by: str, note: str | None, observer: "Observer") -> None:
    from synth.dataset.identity import check_ids
    from synth.dataset.verdicts import judged

    with file.current() as goldens:
        check_ids(verdicts, goldens, file.path)
        new = {key: judged(goldens[key], status, by, note) for key, status in verdicts.items()}
        for key in new:
            if new[key].approved and goldens[key].review.drift:
                observer.notice(f"{key} was stale, and now cites: {' '.join(each.quote for each in new[key].evidence)}")
        file.put({key: golden for key, golden in new.items() if golden is not goldens[key]})
    file.save()
    counts = Counter(verdicts.values())
    click.echo(f"Approved {counts['approved']:,} and rejected {counts['rejected']:,}.")


def _import(file: "WorkingFile", sheet: Path, by: str, observer: "Observer") -> int:
    from synth.dataset.sheet_import import Import, read_sheet

    rows = read_sheet(sheet)
    with file.current() as goldens:
        before: dict[str, AnyGolden] = dict(goldens)
        result = Import(before, by)
        result.take(rows)
        file.put(result.updates)
    file.save()
    counts: Counter[str] = Counter()
    for key, new in result.updates.items():
        old = before.get(key)
        counts["added"] += not old
        counts["edited"] += bool(old and old.model_dump(exclude={"review"}) != new.model_dump(exclude={"review"}))
        counts[new.standing] += not old or old.standing != new.standing
        if old and old.approved and old.content_hash != new.content_hash and new.standing == "pending":
            observer.notice(f"{key} was edited after its approval, so it is pending again.")
    for line in result.retyped:
        observer.notice(f"{line} If you meant it, edit it on the page.")
    for key, conflict in result.conflicts.items():
        observer.notice(f"Conflict in {key}, which was left as it is. {conflict}")
    done = ", ".join(f"{counts[name]:,} {name}" for name in ("approved", "rejected", "edited", "added"))
    click.echo(printable(f"Imported {sheet}: {done}, {plural(len(result.conflicts), 'conflict')}."))
    return int(bool(result.conflicts))


def _serve(file: "WorkingFile", by: str, options: dict[str, Any], observer: "Observer") -> None:
    from synth.review.server import serve
    from synth.review.session import Session

    documents = None
    if options["docs"] or options["chunks_file"]:
        from synth.review.documents import Documents

        documents = Documents(document_files(options, file.path), options["chunks_file"], context_config(options))

    def announce(address: str) -> None:
        click.echo(address)
        observer.notice(f"Reviewing {file.path} as {by}. Each action is saved at once. Press Ctrl-C to stop.")

    session = Session(file, by, documents)
    serve(session, options["port"], announce, observer.notice, open_browser=not options["no_browser"])
    counts = session.overview()["counts"]
    observer.notice(f"{file.path}: {', '.join(f'{count:,} {status}' for status, count in counts.items())}.")
