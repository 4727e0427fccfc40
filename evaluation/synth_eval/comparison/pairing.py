"""Match two runs' rows and metrics, and refuse runs that did not measure the same thing."""

from dataclasses import dataclass

from synth.cli.text import plural
from synth.errors import InputError
from synth_eval.record.rows import numbered
from synth_eval.record.run_file import Result, Row, RunFile

Results = tuple[Result, Result]


@dataclass
class Pairing:
    rows: list[tuple[Row, Row]]
    metrics: dict[str, dict[int, Results]]
    """For each metric of both runs, its results by the place of their rows."""
    same_metrics: bool
    notes: list[str]


def pair(before: RunFile, after: RunFile, *, shared_only: bool) -> Pairing:
    if before.stopped or after.stopped:
        raise InputError(f"The {'first' if before.stopped else 'second'} run stopped early. Run it again to finish it.")
    if before.judge and after.judge and before.judge != after.judge:
        raise InputError(
            f"The runs have different judges ({before.judge}; {after.judge}), so they are not comparable. "
            "Run both with one."
        )
    notes: list[str] = []

    def differ(how: str) -> None:
        if not shared_only:
            raise InputError(f"The runs are not comparable: {how}. Run both again, or leave those out with --shared.")
        notes.append(f"Left out: {how}.")

    first, second = _by_id(before), _by_id(after)
    both = [(first[key], row) for key, row in second.items() if key in first]
    rows = [(one, other) for one, other in both if _alike(one.content_hash, other.content_hash)]
    counts = {"changed": len(both) - len(rows), "removed": len(first) - len(both), "added": len(second) - len(both)}
    if any(counts.values()):
        differ(", ".join(f"{plural(count, 'golden')} {what}" for what, count in counts.items() if count))
    metrics: dict[str, dict[int, Results]] = {}
    lone: set[str] = set()
    for place, (one, other) in enumerate(rows):
        if not (one.metrics and other.metrics):  # a test that crashed before it named any
            continue
        earlier = {result.name: result for result in one.metrics}
        for result in other.metrics:
            if match := earlier.pop(result.name, None):
                metrics.setdefault(result.name, {})[place] = match, result
            else:
                lone.add(result.name)
        lone |= earlier.keys()
    if changed := [name for name, found in metrics.items() if not all(_same_metric(*each) for each in found.values())]:
        differ(f"the metric {', '.join(changed)} changed in its parameters, threshold or judge")
    if not (kept := {name: found for name, found in metrics.items() if name not in changed}):
        raise InputError(f"The runs are not comparable: they share no {'metric' if rows else 'golden'}.")
    if lone:
        notes.append(f"Only one run has {', '.join(sorted(lone))}, so the overall pass rates are not comparable.")
    return Pairing(rows, kept, not (lone or changed), notes)


def _by_id(run: RunFile) -> dict[str, Row]:
    return dict(zip(numbered(row.id for row in run.rows), run.rows, strict=True))


def _same_metric(one: Result, other: Result) -> bool:
    known_alike = _alike(one.definition, other.definition) and _alike(one.judge, other.judge)
    return known_alike and (one.threshold, one.flaky) == (other.threshold, other.flaky)


def _alike(one: str | None, other: str | None) -> bool:
    """What a run did not record cannot be said to differ."""
    return not one or not other or one == other
