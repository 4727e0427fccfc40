"""All the slow work on some of a run's rows: ask the application, then score. What goes in and comes out pickles."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import astuple, dataclass, field, replace
from typing import Literal, cast

from synth.cluster.crew import check_cluster
from synth.errors import InputError, ProviderError
from synth.model.golden import ConversationalGolden
from synth.model.run import Usage
from synth_eval.apps import AppSpec, open_app
from synth_eval.apps.answers import Answers
from synth_eval.apps.asking import Answered, Asker, Question
from synth_eval.errors import CaseError
from synth_eval.judge.session import Session
from synth_eval.metrics.base import BaseMetric
from synth_eval.metrics.choosing import FOR_OTHER_WORK, all_metrics, default_metrics
from synth_eval.metrics.identity import about
from synth_eval.record.rows import Row
from synth_eval.results import MetricResult, TestResult, Verdict
from synth_eval.running.remote import scoring_elsewhere
from synth_eval.running.runner import Run, judges_of, pace
from synth_eval.running.shelf import Shelf
from synth_eval.test_case import Case, LLMTestCase

MOST_CASES_HELD_WHOLE = 2000

Item = Case | ConversationalGolden
"""With an application, each is a `Question`; without one, a case."""


@dataclass(frozen=True)
class Job:
    metrics: Sequence[BaseMetric]
    app: AppSpec | None = None
    repeat: int = 1
    choose: Literal["default", "all"] | None = None
    """Add metrics by the fields that the first answers have."""


@dataclass
class Shard:
    rows: list[Row] = field(repr=False)  # Python 3.11 spells out what asyncio.run returns
    usage: Usage
    stopped: ProviderError | None = None
    """What ended it early. The results that it had not reached are errored."""


async def run_shard(items: Sequence[Item], job: Job, session: Session, answers: Answers | None = None) -> Shard:
    """A row for each item, in order. It closes the session."""
    attempts: list[list[Row]] = []
    chosen: list[BaseMetric] = []
    stopped = None
    answers = answers or Answers()
    async with session, AsyncExitStack() as stack:
        pace(job.metrics, session)  # a wrong judge is refused before the application is asked
        check_cluster(session.calls)
        elsewhere = asker = None
        if items and not job.choose:  # as is a wrong cluster, where the metrics are known
            elsewhere = await stack.enter_async_context(scoring_elsewhere(job.metrics, (), session))
        if job.app:
            app = await stack.enter_async_context(open_app(job.app, session))
            answers.come_from(app.version, session.observer)
            asker = Asker(app, session, job.app.max_turns, answers)
        while items and len(attempts) < job.repeat and not stopped:
            if asker:
                answered = await asker.ask_all(cast(Sequence[Question], items), len(attempts))
            else:
                answered = Answered(cast(list[Case], items))
            if job.choose and not attempts:
                chosen = _chosen(job, answered, session)
                elsewhere = await stack.enter_async_context(scoring_elsewhere([*job.metrics, *chosen], chosen, session))
            if chosen:
                answered.faults = _without_output(answered.cases) | answered.faults
            run = Run(answered.cases, [*job.metrics, *chosen], session, optional=chosen, faults=answered.faults)
            run.stopped, run.elsewhere = answered.stopped, elsewhere
            attempts.append(await _rows(run, answers, _keys(run, answers, len(attempts)) if job.repeat > 1 else []))
            stopped = run.stopped
    return Shard(list(map(Row.repeated, zip(*attempts, strict=True))), session.usage, stopped)


def _keys(run: Run, answers: Answers, attempt: int) -> list[str]:
    """For each case, all that its row depends on. Nothing is worth keeping where no judge is paid."""
    if not (judges := [judge.identity for judge in judges_of(run.metrics, run.session)]):
        return []
    metrics = [(*astuple(about(metric)), metric.flaky) for metric in run.metrics]
    return [answers.row_key(attempt, judges, metrics, repr(case.model_dump())) for case in run.cases]


async def _rows(run: Run, answers: Answers, keys: Sequence[str]) -> list[Row]:
    """Each case becomes a row as it is scored, so that a large run holds its results only once."""
    kept = ((place, answers.rows.pop(key, None)) for place, key in enumerate(keys) if place not in run.faults)
    rows = {place: Row.model_validate(fields) for place, fields in kept if fields}
    shelf = Shelf() if len(run.cases) > MOST_CASES_HELD_WHOLE else None

    def take(place: int, results: list[MetricResult]) -> None:
        fault = run.faults.get(place)
        rows[place] = row = Row.of(TestResult(place, run.cases[place], results), error=fault and str(fault))
        if keys and all(each.verdict is not Verdict.ERRORED for each in results):
            answers.keep(keys[place], row.model_dump())
        if shelf:
            row.metrics = [replace(each, findings=shelf.put(each.findings)) for each in row.metrics]

    await run.score(take, passing_over=rows)
    return [rows[place] for place in range(len(run.cases))]


def _chosen(job: Job, answered: Answered, session: Session) -> list[BaseMetric]:
    cases = answered.cases
    if len(answered.faults) == len(cases):  # so that each row still shows its error
        cases = [case.model_copy(update={"actual_output": "?"}) for case in cases]
    named = {about(metric).key for metric in job.metrics}
    found = [each for each in (all_metrics if job.choose == "all" else default_metrics)(cases) if each.key not in named]
    if not found and not named:
        raise InputError("No metric applies to these rows by default. Name one with --metric.")
    names = ", ".join(metric.key for metric in found)
    if job.choose == "all":
        others = ", ".join(f"{key} (for {work})" for key, work in FOR_OTHER_WORK.items())
        session.observer.notice(f"Metrics that apply: {names}. Not run: {others}, and those that need a parameter.")
    else:
        session.observer.notice(f"No metric is named, so by the fields at hand these are used: {names}.")
    return list(found)


def _without_output(cases: Sequence[Case]) -> dict[int, Exception]:
    """A chosen metric passes over a row that lacks its fields, which must not hide a missing answer."""
    answers = {place: case.actual_output for place, case in enumerate(cases) if isinstance(case, LLMTestCase)}
    missing = [place for place, answer in answers.items() if answer is None]
    return dict.fromkeys(missing if len(missing) < len(answers) else (), CaseError("The row has no actual_output."))
