"""The run file, format 1: what `synth eval` prints with `--json` and saves with `-o`."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from synth.dataset.content import json_line
from synth.model.run import Usage
from synth_eval.results import Finding, MetricResult, TestResult, Verdict
from synth_eval.summary import Summary

FORMAT = 1


class Result(BaseModel):
    name: str
    verdict: Verdict
    score: float | None
    reason: str | None
    threshold: float | None
    judge: str | None
    findings: list[Finding]
    details: dict[str, Any]


class Row(BaseModel):
    id: str
    verdict: Verdict
    metrics: list[Result]


class RunFile(BaseModel):
    format: int = FORMAT
    rows: list[Row]
    summary: Summary
    usage: Usage


def run_json(rows: Sequence[TestResult], summary: Summary, usage: Usage) -> str:
    names = [metric.name for metric in summary.metrics]
    saved = [
        Row(id=row.test_case.id or row.name, verdict=row.verdict, metrics=list(map(_result, names, row.metrics_data)))
        for row in rows
    ]
    return json_line(RunFile(rows=saved, summary=summary, usage=usage).model_dump())


def _result(name: str, result: MetricResult) -> Result:
    return Result(
        name=name,
        verdict=result.verdict,
        score=result.score,
        reason=result.reason,
        threshold=result.threshold,
        judge=result.evaluation_model,
        findings=list(result.findings),
        details=dict(result.details),
    )
