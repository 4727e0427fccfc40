"""Markdown for a pull request. Outside text is set as code, where it can mention nobody and load nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence

from synth.cli.text import plural, printable
from synth.dataset.content import utf8
from synth_eval.record.run_file import Row, RunFile
from synth_eval.reports import words

# GitHub takes 65,536 characters. The rest is room for what a workflow adds.
MOST_BYTES = 60_000
MOST_ROWS = 25
MOST_GROUPS = 10
LONGEST_NAME = 200


def render(run: RunFile) -> str:
    summary, wrong = run.summary, words.went_wrong(run)
    parts = [
        f"## {'✅ Passed' if summary.gate_passed else '❌ Failed'}: {_name(words.title(run))}",
        _prose(" ".join([summary.gate_reason, *words.totals(run), *words.remarks(run)])),
        " · ".join(f"{_prose(label)} {_name(value)}" for label, value in words.labels(run)),
        _table(
            [words.term(run, "metric").title(), *words.METRIC_HEADINGS],
            [[_name(words.metric_name(metric)), *words.metric_figures(metric)] for metric in summary.metrics],
        ),
        *(f"> {_prose(hint)}" for hint in summary.hints),
        *_breakdowns(run),
        f"### {plural(len(wrong), words.term(run, 'case'))} with a failed or errored result" if wrong else "",
    ]
    kept = _fitting([*filter(None, parts), *map(_row, wrong[:MOST_ROWS])])
    if unlisted := len(wrong) - sum(part.startswith("#### ") for part in kept):
        kept.append(f"And {unlisted:,} more. The page that `--html` writes has every row.")
    return "\n\n".join(kept) + "\n"


def _fitting(parts: Iterable[str]) -> list[str]:
    kept, room = [], MOST_BYTES
    for part in parts:
        if (size := len(utf8(part)) + 2) <= room:
            kept.append(part)
            room -= size
    return kept


def _breakdowns(run: RunFile) -> Iterator[str]:
    for axis, groups in words.breakdowns(run.summary).items():
        which = f": the lowest {MOST_GROUPS} of {len(groups):,}" if len(groups) > MOST_GROUPS else ""
        rows = [
            [_name(each.name), words.counts(each), words.percent(each.pass_rate), words.interval(each)]
            for each in groups[:MOST_GROUPS]
        ]
        name = words.term(run, axis)
        table = _table([name.title(), f"{words.term(run, 'case').title()}s", "Rate", "95% CI"], rows)
        yield f"<details><summary>By {name}{which}</summary>\n\n{table}\n\n</details>"


def _row(row: Row) -> str:
    lines = [f"- **{label.capitalize()}** {_code(text)}" for label, text in words.card(row, 300)]
    return "\n".join([f"#### {_name(row.id)} {row.verdict.replace('_', ' ')}{' (flaky)' * row.flaky}", "", *lines])


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows] if rows else []
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _name(text: str) -> str:
    return _code(text if len(text) <= LONGEST_NAME else f"{text[:LONGEST_NAME]}…")


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 or not text.strip() else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def _prose(text: str) -> str:
    """Our own sentences, which may hold a metric's name. No backslash stops a mention or a link, but a joiner does."""
    escaped = re.sub(r"[\\`*\[\]<>&|~$#!]|\b_|_\b", r"\\\g<0>", printable(text))
    return re.sub(r"[@#]|:(?=//)|www(?=\.)", "\\g<0>\u2060", escaped)
