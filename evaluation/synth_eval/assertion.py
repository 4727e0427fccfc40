"""One case as one test."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

from synth.cli.text import printable
from synth.model.golden import ConversationalGolden, Golden
from synth.sync import run_sync
from synth_eval.judge.session import LIBRARY_CALLS, Session
from synth_eval.metrics import BaseMetric
from synth_eval.metrics.own import is_built_in
from synth_eval.results import Verdict
from synth_eval.runner import Run
from synth_eval.test_case import Case, as_case


def assert_test(
    test_case: Case | Golden | ConversationalGolden, metrics: Iterable[BaseMetric], run_async: bool = True
) -> None:
    """Run every metric, then raise one `AssertionError` that lists each one that failed or errored."""
    __tracebackhide__ = True
    calls = replace(LIBRARY_CALLS, concurrency=None if run_async else 1)
    run = Run([as_case(test_case)], list(metrics), Session(calls))
    (row,) = run_sync(run.rows())
    for metric, result in zip(run.metrics, row.metrics_data, strict=True):
        if is_built_in(metric):
            metric.keep(result)
    wrong = [result for result in row.metrics_data if result.success is False]
    deciding = [result for result in wrong if not (result.flaky or row.test_case.flaky)]
    if deciding or run.stopped:
        lines = [f"{len(wrong)} of {len(row.metrics_data)} metrics did not pass:"]
        raise AssertionError("\n  ".join(lines + [printable(result.in_words()) for result in wrong]))
    for result in wrong:
        warnings.warn(f"Flaky: {printable(result.in_words())}", stacklevel=2)
    if all(result.score is None and result.verdict is Verdict.NOT_APPLICABLE for result in row.metrics_data):
        warnings.warn(f"Nothing was scored. {' '.join(result.in_words() for result in row.metrics_data)}", stacklevel=2)
