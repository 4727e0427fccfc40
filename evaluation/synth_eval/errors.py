"""Failures of one case. The rest of a run goes on, and the case is errored."""

from synth.errors import SynthError


class CaseError(SynthError, ValueError):
    """The metric cannot score this case as it is."""


class MissingTestCaseParamsError(CaseError):
    """The case lacks a field that the metric reads."""
