"""In a process that runs tests: repeat them, and put their rows on pytest's reports, which xdist carries."""

import json
from collections.abc import Generator
from itertools import zip_longest
from typing import Any

import pytest
from pydantic import BaseModel

from synth.model.golden import AnyGolden
from synth.model.run import Usage
from synth_eval.record.rows import Row
from synth_eval.test_case import Case
from synth_eval.testing.suite import Suite

PARCEL = "synth_parcel"


class Parcel(BaseModel):
    """What one phase of a test scored, and the state of its process by then."""

    place: int
    golden: str | None
    """The id of the one that the test was given, so that a crash can be compared with another run's result."""
    rows: list[Row]
    fell_short: bool
    """A metric failed it, and nothing else."""
    usage: Usage
    hyperparameters: dict[str, Any]
    stopped: str | None


class Scoring:
    def __init__(self, suite: Suite, repeat: int) -> None:
        self.suite = suite
        self.repeat = repeat
        self.places: dict[str, int] = {}
        self.calling = False

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.places = {item.nodeid: place for place, item in enumerate(session.items)}

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """The whole test runs again, so that the application answers again. One that scores nothing runs once."""
        __tracebackhide__ = True
        suite, failure = self.suite, None
        attempts: list[list[Row]] = []
        self.calling = True
        try:
            while len(attempts) < self.repeat and all(attempts) and not (attempts and suite.stopped):
                try:
                    if attempts:
                        item.runtest()
                    else:
                        yield
                except AssertionError as error:
                    if error not in suite.raised:
                        raise
                    failure = failure or error
                finally:
                    attempts.append(suite.rows)
                    suite.rows = []
        finally:
            self.calling = False
            suite.rows = [Row.repeated([row for row in same if row]) for same in zip_longest(*attempts)]
        if failure:
            raise failure

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        suite = self.suite
        rows: list[Row] = []
        if not self.calling:  # a subtest's report comes while its test is still scoring
            rows, suite.rows = suite.rows, []
        if rows or report.failed:
            parcel = Parcel(
                place=self.places.get(item.nodeid, 0),
                golden=_golden_of(item),
                rows=rows,
                fell_short=call.excinfo is not None and call.excinfo.value in suite.raised,
                usage=suite.usage,
                hyperparameters=suite.hyperparameters,
                stopped=suite.stopped and str(suite.stopped),
            )
            setattr(report, PARCEL, json.dumps(parcel.model_dump(), default=str, skipkeys=True))
        if call.when == "teardown":
            suite.raised.clear()
        if suite.stopped:
            item.session.shouldfail = "the judge cannot go on"
        return report


def _golden_of(item: pytest.Item) -> str | None:
    given = getattr(getattr(item, "callspec", None), "params", {}).values()
    return next((each.id for each in given if isinstance(each, AnyGolden | Case)), None)
