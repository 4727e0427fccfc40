"""What `synth calibrate` finds, and prints with `--json`."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from synth.model.run import Usage
from synth_eval.calibration.agreement import Agreement, BestThreshold, agreement, best_threshold
from synth_eval.calibration.rows import LabelledRow
from synth_eval.results import MetricResult, Verdict
from synth_eval.test_case import ConversationalTestCase, LLMTestCase

Judged = tuple[LabelledRow, MetricResult]


class Row(BaseModel):
    id: str
    label: Verdict
    """What people gave it."""
    verdict: Verdict
    score: float | None
    reason: str | None
    input: str
    output: str


class Calibration(Agreement):
    """`rows` counts those with both a label and a score. No figure includes any other."""

    format: int = 1
    metric: str
    judge: str | None
    threshold: float
    errored: int
    not_applicable: int
    unlabelled: int
    best_threshold: BestThreshold | None
    """None with too few rows to choose from."""
    groups: dict[str, Agreement]
    disagreements: list[Row]
    """Those furthest from the threshold first."""
    unscored: list[Row]
    usage: Usage


def calibrate(judged: Sequence[Judged], metric: str, threshold: float, unlabelled: int, usage: Usage) -> Calibration:
    scored = [(row, result) for row, result in judged if result.score is not None]
    unscored = [_row(row, result) for row, result in judged if result.score is None]
    wrong = [_row(row, result) for row, result in scored if row.passes != result.success]
    groups = defaultdict(list)
    for row, result in scored:
        if row.group is not None:
            groups[row.group].append((row, result))
    people, scores = np.array([row.passes for row, _ in scored], bool), np.array([each.score for _, each in scored])
    return Calibration(
        **dict(_agreement(scored)),
        metric=metric,
        judge=judged[0][1].evaluation_model,
        threshold=threshold,
        errored=sum(row.verdict is Verdict.ERRORED for row in unscored),
        not_applicable=sum(row.verdict is Verdict.NOT_APPLICABLE for row in unscored),
        unlabelled=unlabelled,
        best_threshold=best_threshold(people, scores, threshold, _documents(scored)),
        groups={name: _agreement(groups[name]) for name in sorted(groups)},
        disagreements=sorted(wrong, key=lambda row: -abs((row.score or 0) - threshold)),
        unscored=unscored,
        usage=usage,
    )


def _agreement(scored: Sequence[Judged]) -> Agreement:
    people = np.array([row.passes for row, _ in scored], bool)
    return agreement(people, np.array([result.success for _, result in scored], bool), _documents(scored))


def _documents(scored: Sequence[Judged]) -> list[str | int]:
    return [row.document or number for number, (row, _) in enumerate(scored)]


def _row(row: LabelledRow, result: MetricResult) -> Row:
    case = row.case
    if isinstance(case, ConversationalTestCase):
        asked, said = case.turns[0].content, case.turns[-1].content
    else:
        assert isinstance(case, LLMTestCase)
        asked, said = case.input, case.output
    label = Verdict.PASSED if row.passes else Verdict.FAILED
    found = {"verdict": result.verdict, "score": result.score, "reason": result.reason}
    return Row.model_validate({"id": case.id, "label": label, "input": asked, "output": said, **found})
