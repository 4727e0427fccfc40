"""One page that loads nothing. The figures are drawn here, and the rows by its script, a few at a time."""

import base64
import hashlib
import json
from collections import Counter, defaultdict
from importlib.resources import files
from typing import Any

from synth.report.templates import fill
from synth_eval.images import without_images
from synth_eval.record.run_file import Result, Row, RunFile
from synth_eval.reports import words
from synth_eval.results import Verdict

BINS = 10


def render(run: RunFile) -> str:
    script = files(__package__).joinpath("page.js").read_text("utf-8")
    texts = _Texts()
    rows = [_row(row, texts) for row in run.rows]
    data = json.dumps({"rows": rows, "texts": list(texts)}, ensure_ascii=False, separators=(",", ":"))
    return fill(
        "synth_eval.reports",
        "page.html",
        run=run,
        summary=run.summary,
        words=words,
        verdicts=list(Verdict),
        histograms=_histograms(run),
        data=data.replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


class _Texts(dict[str, int]):
    """Numbers each text once, since many rows hold the same chunks."""

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))

    def number(self, text: str) -> int:
        return self[without_images(text)]


def _row(row: Row, texts: _Texts) -> dict[str, Any]:
    said = {"input": row.input, "output": row.actual_output, "expected": row.expected_output, "error": row.error}
    places = (filter(None, [each.source, f"page {each.page}" * bool(each.page), each.heading]) for each in row.evidence)
    found: dict[str, Any] = {
        **{name: without_images(text) for name, text in said.items() if text is not None},
        "id": row.id,
        "verdict": row.verdict,
        "document": row.document,
        "evolutions": list(row.evolutions),
        "blame": row.blame,
        "flaky": row.flaky or None,
        "flipped": row.flipped or None,
        "metrics": [_result(result, texts) for result in row.metrics],
        "chunks": None if row.retrieval_context is None else list(map(texts.number, row.retrieval_context)),
        "evidence": [
            [texts.number(each.quote), " · ".join(place)] for each, place in zip(row.evidence, places, strict=True)
        ],
        "retrieved": row.evidence_retrieved,
        "turns": row.turns and [[turn.role, without_images(turn.content)] for turn in row.turns],
        "tools": row.tools_called and [_plain(call.model_dump(exclude={"type"})) for call in row.tools_called],
        "attempts": row.repeats and [[each.verdict, without_images(each.actual_output or "")] for each in row.repeats],
    }
    return {name: value for name, value in found.items() if value is not None}


def _result(result: Result, texts: _Texts) -> dict[str, Any]:
    found: dict[str, Any] = {
        "name": result.name,
        "verdict": result.verdict,
        "category": result.category,
        "score": result.score,
        "threshold": result.threshold,
        "reason": result.reason and without_images(result.reason),
        "flaky": result.flaky or None,
        "findings": [[each.place, texts.number(each.text), each.label, each.credit] for each in result.findings]
        or None,
        "details": [[name, texts.number(_plain(value))] for name, value in result.details.items()] or None,
        "scores": result.repeats and result.repeats.scores,
    }
    return {name: value for name, value in found.items() if value is not None}


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)


def _histograms(run: RunFile) -> dict[str, list[Counter[Verdict]]]:
    """For each metric, the verdicts in each tenth of the scale."""
    found: defaultdict[str, list[Counter[Verdict]]] = defaultdict(lambda: [Counter() for _ in range(BINS)])
    for row in run.rows:
        for result in row.metrics:
            if result.score is not None:
                found[result.name][min(max(int(round(result.score * BINS, 6)), 0), BINS - 1)][result.verdict] += 1
    return found
