"""One case as one test."""

import warnings
from collections.abc import Iterable

from synth.cli.text import printable
from synth.model.golden import ConversationalGolden, Golden
from synth.sync import run_sync
from synth_eval.metrics import BaseMetric
from synth_eval.metrics.own import is_built_in
from synth_eval.results import Verdict
from synth_eval.test_case import Case, as_case
from synth_eval.testing.suite import Suite


def assert_test(
    test_case: Case | Golden | ConversationalGolden, metrics: Iterable[BaseMetric], run_async: bool = True
) -> None:
    """Run every metric, then raise one `AssertionError` that lists each one that failed or errored."""
    __tracebackhide__ = True
    suite, metrics = Suite.current or Suite(), list(metrics)
    row = run_sync(suite.score(as_case(test_case), metrics, in_turn=not run_async))
    for metric, result in zip(metrics, row.metrics_data, strict=True):
        if is_built_in(metric):
            metric.keep(result)
    wrong = [result for result in row.metrics_data if result.success is False]
    deciding = {result.verdict for result in wrong if not (result.flaky or row.test_case.flaky)}
    if suite.stopped or deciding - ({Verdict.ERRORED} if suite.ignore_errors else set()):
        lines = [f"{len(wrong)} of {len(row.metrics_data)} metrics did not pass:"]
        suite.raised.append(AssertionError("\n  ".join(lines + [printable(result.in_words()) for result in wrong])))
        raise suite.raised[-1]
    for result in wrong:
        excuse = "Flaky" if result.flaky or row.test_case.flaky else "Ignored"
        warnings.warn(f"{excuse}: {printable(result.in_words())}", stacklevel=2)
    if all(result.score is None and result.verdict is Verdict.NOT_APPLICABLE for result in row.metrics_data):
        warnings.warn(f"Nothing was scored. {' '.join(result.in_words() for result in row.metrics_data)}", stacklevel=2)
