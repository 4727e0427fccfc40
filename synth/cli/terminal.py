"""What a person sees. Data goes to stdout; progress and notices go to stderr."""

import json
import sys
import time
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from synth.cli.text import printable
from synth.model.golden import Evidence
from synth.observer import Observer

SECONDS_BETWEEN_LOG_LINES = 10


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, force_jupyter=False)


def say(out: Console, text: str = "", style: str = "") -> None:
    out.print(Text(printable(text), style), soft_wrap=True)


def print_json(value: Any) -> None:
    """UTF-8 whatever the locale, as JSON is."""
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
    sys.stdout.buffer.flush()


def print_card(out: Console, rows: list[tuple[str, str | None]]) -> None:
    card = Table.grid(padding=(0, 1))
    card.add_column(style="dim", justify="right", min_width=8)
    card.add_column(overflow="fold")
    for label, text in rows:
        if text:
            card.add_row(label, Text(printable(text)))
    print_table(out, card)
    out.print()


def print_table(out: Console, table: Table) -> None:
    """Without the spaces that pad its last column."""
    lines = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in out.render_lines(table)]
    for line in lines:
        line.rstrip()
    out.print(Text("\n").join(lines), soft_wrap=True, end="\n" * bool(lines))


def places(evidence: list[Evidence]) -> str:
    named = (
        ", ".join(filter(None, [item.source, f"page {item.page}" if item.page else None, item.heading]))
        for item in evidence
    )
    return " + ".join(dict.fromkeys(named))


class Terminal(Observer):
    """A live bar on a terminal; in a log or a pipe, a line now and then."""

    def __init__(self) -> None:
        self.err = console(stderr=True)
        self._bars = Progress(
            SpinnerColumn("line"),
            TextColumn("{task.description}"),
            BarColumn(bar_width=14),
            TextColumn("{task.fields[detail]}", markup=False),
            TimeElapsedColumn(),
            console=self.err,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._tasks: dict[str, TaskID] = {}
        self._logged: dict[str, tuple[float, int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._tasks:
            self._bars.stop()

    def notice(self, message: str) -> None:
        say(self.err, message)

    def progress(self, label: str, done: int, total: int, detail: str = "") -> None:
        detail = detail or f"{done:,} of {total:,}"
        if self.err.is_interactive:
            if label not in self._tasks:
                self._tasks[label] = self._bars.add_task(label, detail=detail)
                self._bars.start()
            self._bars.update(self._tasks[label], completed=done, total=total, detail=detail, visible=done < total)
            return
        when, done_then = self._logged.setdefault(label, (time.monotonic(), done))
        if done != done_then and time.monotonic() - when >= SECONDS_BETWEEN_LOG_LINES:
            self._logged[label] = (time.monotonic(), done)
            say(self.err, f"{label}: {detail}")
