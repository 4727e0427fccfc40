"""Evaluation from Python, under DeepEval's names."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from synth.dataset.workspace import workspace
from synth.errors import InputError
from synth.llm.ledger import tally
from synth.llm.pool import CallSettings
from synth.model.golden import ConversationalGolden, Golden
from synth.model.run import Usage
from synth.observer import Observer
from synth.sync import blocking, run_sync
from synth_eval.configs import AsyncConfig, CacheConfig, DisplayConfig, ErrorConfig
from synth_eval.judge.session import LIBRARY_CALLS, Session
from synth_eval.metrics import ArenaGEval, BaseMetric
from synth_eval.record.run_file import Gates, Row, RunFile, build_run
from synth_eval.record.summary import Summary
from synth_eval.results import TestResult
from synth_eval.running.runner import Run
from synth_eval.test_case import ArenaTestCase, Case, as_case

Scorable = Case | Golden | ConversationalGolden


@dataclass(repr=False)
class EvaluationResult:
    test_results: list[TestResult]
    summary: Summary
    usage: Usage
    hyperparameters: Mapping[str, Any]
    identifier: str | None
    run: RunFile

    def __repr__(self) -> str:
        """A notebook shows it under the report."""
        return f"<EvaluationResult {'passed' if self.passed else 'failed'}: {self.summary.gate_reason}>"

    def save(self, path: str | Path) -> None:
        """As a run file, which `synth compare` reads."""
        from synth.dataset.files import write_atomically

        write_atomically(Path(path), self.run.encoded())

    @property
    def passed(self) -> bool:
        """Whether something was scored, and no case failed or errored."""
        return self.summary.gate_passed


async def a_evaluate(
    test_cases: Iterable[Scorable],
    metrics: Iterable[BaseMetric],
    hyperparameters: Mapping[str, Any] | None = None,
    identifier: str | None = None,
    *,
    async_config: AsyncConfig | None = None,
    display_config: DisplayConfig | None = None,
    cache_config: CacheConfig | None = None,
    error_config: ErrorConfig | None = None,
) -> EvaluationResult:
    """Score every case with every metric. A low score or an error in one case is in the result, and is never raised.

    A refused key or a spent quota raises `ProviderError`, whose `result` holds what was scored until then.
    """
    from synth.cli.terminal import Terminal
    from synth_eval.reports.terminal import print_run

    pace, display, errors = (
        async_config or AsyncConfig(),
        display_config or DisplayConfig(),
        error_config or ErrorConfig(),
    )
    # The session's own count would miss the calls made inside a user's metric.
    with Terminal() if display.show_indicator else nullcontext(Observer()) as observer, tally() as usage:
        session = Session(_calls(pace, cache_config or CacheConfig()), observer)
        run = Run(_cases(test_cases), list(metrics), session, errors.skip_on_missing_params, pace.throttle_value)
        rows = await run.rows()
    names = [metric.__name__ for metric in run.metrics]
    labels: dict[str, Any] = {"hyperparameters": dict(hyperparameters or {}), "identifier": identifier}
    gates = Gates(ignore_errors=errors.ignore_errors)
    saved = build_run([Row.of(row, names) for row in rows], usage, gates, stopped=bool(run.stopped), **labels)
    result = EvaluationResult(rows, saved.summary, usage, saved.hyperparameters, identifier, saved)
    if run.stopped:
        vars(run.stopped)["result"] = result
        raise run.stopped
    if display.print_results:
        print_run(saved, display.display_option or ("all" if display.verbose_mode else None))
    return result


evaluate = blocking(a_evaluate)


def compare(
    test_cases: Iterable[ArenaTestCase],
    metric: ArenaGEval,
    *,
    async_config: AsyncConfig | None = None,
    error_config: ErrorConfig | None = None,
) -> dict[str, int]:
    """How many cases each contestant won. An error is raised, or with `ignore_errors` left out with a warning."""
    if not isinstance(metric, ArenaGEval):
        raise InputError("compare takes an ArenaGEval.")
    pace = async_config or AsyncConfig()
    run = Run(list(test_cases), [metric], Session(_calls(pace, CacheConfig())), False, pace.throttle_value)
    results = [result for (result,) in run_sync(run.results())]
    if errors := [result.exception for result in results if result.exception]:
        if run.stopped or not (error_config and error_config.ignore_errors):
            raise run.stopped or errors[0]
        warnings.warn(f"{len(errors)} of {len(results)} cases errored. The first: {errors[0]}", stacklevel=2)
    return dict(Counter(result.details["winner"] for result in results if result.details).most_common())


def _cases(given: Iterable[Scorable]) -> list[Case]:
    """A dataset stands for its test cases, or for its goldens if it has none."""
    if isinstance(given, Scorable):
        raise InputError("evaluate takes a list of test cases. Put this one in a list.")
    return [as_case(each) for each in getattr(given, "test_cases", None) or given]


def _calls(pace: AsyncConfig, cache: CacheConfig) -> CallSettings:
    return replace(
        LIBRARY_CALLS,
        concurrency=pace.max_concurrent if pace.run_async else 1,
        cache_file=workspace(Path()) / "cache.sqlite" if cache.use_cache else None,
        cache_is_read_only=not cache.write_cache,
    )
