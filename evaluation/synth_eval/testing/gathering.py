"""In the first process: gather every test's rows into one run, report it, and set the exit code by its gate."""

import json
import warnings
from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any

import click
import pytest

from synth.cli.text import plural, printable
from synth.dataset.files import write_atomically
from synth.errors import ProviderError, SynthError
from synth.model.run import Usage
from synth_eval.masking import masked_error
from synth_eval.record.rows import Row, numbered
from synth_eval.record.run_file import Gates, RunFile, build_run
from synth_eval.reports import write_reports
from synth_eval.reports.terminal import print_run
from synth_eval.results import Verdict
from synth_eval.testing.scoring import PARCEL, Parcel
from synth_eval.testing.suite import SetupWarning, Suite


@dataclass
class _Test:
    place: float = float("inf")
    golden: str | None = None
    rows: list[Row] = field(default_factory=list)
    fell_short: int = 0
    error: str | None = None
    """Why it failed, if not for a metric."""


class Gathering:
    def __init__(self, gates: Gates, options: Mapping[str, Any]) -> None:
        self.gates = gates
        self.options = options
        self.hyperparameters = Suite.hyperparameters
        self.tests: dict[str, _Test] = {}
        self.usage: dict[str, Usage] = {}
        self.stopped: str | None = None
        self.warned: set[str] = set()

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if warning_message.category is SetupWarning:
            self.warned.add(str(warning_message.message))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.tests[nodeid] = _Test()  # a test that another plugin tries again counts once

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.tests[report.nodeid] = _Test(error=_cause(report))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test, fell_short = self.tests.setdefault(report.nodeid, _Test()), False
        if sent := getattr(report, PARCEL, None):
            parcel = Parcel.model_validate(json.loads(sent))
            test.place, test.golden, fell_short = parcel.place, parcel.golden, parcel.fell_short
            self.usage[getattr(report, "worker_id", "")] = parcel.usage
            self.hyperparameters |= parcel.hyperparameters
            self.stopped = self.stopped or parcel.stopped
            for row in parcel.rows:
                row.flaky |= hasattr(report, "wasxfail") and row.verdict is not Verdict.PASSED
            test.rows += parcel.rows
        if report.failed and fell_short:
            test.fell_short += 1
        elif report.failed:
            test.error = test.error or _cause(report)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        yield  # so that the report comes after pytest's own
        if exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        run = self._run()
        run.summary.hints[:0] = sorted(self.warned)
        if fault := self._fault(session, exitstatus):
            reasons = [run.summary.gate_reason] * (not run.summary.gate_passed) + [fault]
            run.summary.gate_passed, run.summary.gate_reason = False, " ".join(reasons)
        if exitstatus != pytest.ExitCode.INTERNAL_ERROR:
            session.exitstatus = ProviderError.exit_code if self.stopped else int(not run.summary.gate_passed)
        print()
        print_run(run, self.options["display"] or ("all" if self.options["verbose"] else None))
        try:
            if output := self.options["output"]:
                write_atomically(output, run.encoded())
            write_reports(run, self.options, _notice)
        except OSError as error:
            _notice(f"Error: A report could not be written: {error}.")
            session.exitstatus = SynthError.exit_code
        if self.stopped:
            _notice(f"Error: {self.stopped}")

    def _run(self) -> RunFile:
        owned: list[tuple[str, Row]] = []
        for name, test in sorted(self.tests.items(), key=lambda pair: (pair[1].place, pair[0])):
            owned += [(name, row) for row in test.rows]
            if test.error:
                key = "" if test.rows else test.golden or ""
                owned.append((name, Row(id=key, verdict=Verdict.ERRORED, metrics=[], error=test.error)))
        uses = Counter(row.id for _, row in owned)
        ids = numbered(row.id if row.id and uses[row.id] == 1 else name for name, row in owned)
        return build_run(
            [row.model_copy(update={"id": key}) for key, (_, row) in zip(ids, owned, strict=True)],
            sum(self.usage.values(), Usage()),
            self.gates,
            stopped=bool(self.stopped),
            identifier=self.options["identifier"],
            hyperparameters=self.hyperparameters,
        )

    def _fault(self, session: pytest.Session, exitstatus: int) -> str | None:
        """What no pass rate can excuse."""
        if broken := sum(bool(test.error) for test in self.tests.values()):
            return f"{plural(broken, 'test')} failed outside assert_test."
        if exitstatus == pytest.ExitCode.OK or exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED or self.stopped:
            return None
        if session.shouldfail or exitstatus != pytest.ExitCode.TESTS_FAILED:
            return "pytest stopped early."
        if session.testsfailed != sum(test.fell_short for test in self.tests.values()):
            return "Another plugin failed the suite."
        return None


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    last_line = report.longreprtext.rpartition("\n")[2].removeprefix("E ").strip()
    return masked_error(str(crash.message) if crash else last_line or "Failed")


def _notice(message: str) -> None:
    click.echo(printable(message), err=True)
