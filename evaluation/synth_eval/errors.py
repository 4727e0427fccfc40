"""Failures of one case, after which the rest of a run goes on; and advice on a misspelled name."""

import difflib
from collections.abc import Iterable

from synth.errors import SynthError


class CaseError(SynthError, ValueError):
    """The metric cannot score this case as it is."""


class MissingTestCaseParamsError(CaseError):
    """The case lacks a field that the metric reads."""


def advice_on(name: str, known: Iterable[str], otherwise: str) -> str:
    close = difflib.get_close_matches(name, known, 1, cutoff=0.7)
    return f"Did you mean '{close[0]}'?" if close else otherwise
