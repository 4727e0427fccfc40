"""A dataset's rows as cases."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from synth.cli.text import plural
from synth.dataset.files import check_exists, load_goldens
from synth.dataset.identity import ids_of
from synth.errors import InputError
from synth.model.golden import AnyGolden, Golden
from synth_eval.metrics.metric import Metric
from synth_eval.test_case import ArenaTestCase, Case, ConversationalTestCase, LLMTestCase

_FROM_THE_APPLICATION = ("actual_output", "retrieval_context", "tools_called", "turns")


def load_cases(file: Path, metrics: Sequence[Metric[Any]], notice: Callable[[str], None]) -> list[Case]:
    if arena := [metric.key for metric in metrics if ArenaTestCase in metric.takes]:
        raise InputError(
            f"{arena[0]} compares several answers, which a dataset does not hold. Use compare() in Python."
        )
    check_exists(file)
    goldens = load_goldens(file, notice)
    kept = [(key, golden) for key, golden in zip(ids_of(goldens), goldens, strict=True) if golden.counts]
    if len(kept) < len(goldens):
        notice(f"Left out {plural(len(goldens) - len(kept), 'rejected or stale golden')}.")
    cases = [_case(golden, key, file) for key, golden in kept]
    if cases and _has_no_outputs(cases, metrics):
        raise InputError(
            f"No row of {file} has an actual_output. Add your application's answer to each row under that key."
        )
    return cases


def _has_no_outputs(cases: Sequence[Case], metrics: Sequence[Metric[Any]]) -> bool:
    """Goldens alone must never pass for an application's results."""
    if any(getattr(case, name, None) is not None for case in cases for name in _FROM_THE_APPLICATION):
        return False
    return any(name in _FROM_THE_APPLICATION for metric in metrics for name in metric.required_fields(cases[0]))


def _case(golden: AnyGolden, key: str, file: Path) -> Case:
    try:
        if isinstance(golden, Golden):
            return LLMTestCase.from_golden(golden, id=key)
        if not golden.turns:
            raise InputError(f"{file}: the conversation {key} has no turns. Add the dialogue to score under that key.")
        return ConversationalTestCase.from_golden(golden, id=key)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}, row {key}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
