"""A scored case as the run file holds it: all that a report or a comparison needs, and nothing that cannot be saved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainSerializer

from synth.llm.cache import cache_key
from synth.model.golden import Evidence
from synth.model.interaction import ToolCall, Turn
from synth.model.shape import SavedIfSet
from synth.model.spacing import squeezed
from synth_eval.record.blame import Blame, blame_for, evidence_retrieved
from synth_eval.results import WORST_FIRST, Finding, MetricResult, TestResult, Verdict
from synth_eval.test_case import Case, LLMTestCase


@dataclass(frozen=True, slots=True)
class Repeats:
    """One result over the attempts of a repeated run."""

    scores: list[float | None]
    verdicts: list[Verdict]
    spread: float | None
    """The highest score less the lowest."""
    flipped: bool
    """It both passed and failed."""


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    verdict: Verdict
    score: float | None = None
    reason: str | None = None
    threshold: float | None = None
    judge: str | None = None
    findings: Annotated[Sequence[Finding], PlainSerializer(lambda found: list(iter(found)), list[Finding])] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    category: str = "custom"
    flaky: bool = False
    definition: str = ""
    """A hash of the metric and its parameters. Results that differ in it cannot be compared."""
    repeats: SavedIfSet[Repeats] = None


@dataclass(frozen=True, slots=True)
class Attempt:
    verdict: Verdict
    actual_output: str | None


class Row(BaseModel):
    """Of a repeated case, the worst attempt, with each metric's worst result."""

    model_config = ConfigDict(defer_build=True)

    id: str
    verdict: Verdict
    metrics: list[Result]
    input: str = ""
    """Of a conversation, its scenario or else its opening words."""
    actual_output: SavedIfSet[str] = None
    expected_output: SavedIfSet[str] = None
    """Of a conversation, its expected outcome."""
    retrieval_context: SavedIfSet[list[str]] = None
    tools_called: SavedIfSet[list[ToolCall]] = None
    turns: SavedIfSet[list[Turn]] = None
    evidence: Sequence[Evidence] = ()
    evidence_retrieved: SavedIfSet[float] = None
    """The share of the evidence that the retrieved chunks hold."""
    document: SavedIfSet[str] = None
    evolutions: Sequence[str] = ()
    content_hash: str = ""
    """Of what was asked and expected. Nothing that the application gave is in it."""
    blame: SavedIfSet[Blame] = None
    """For a failed row that has retrieved chunks, where that can be told."""
    error: SavedIfSet[str] = None
    """Why the application gave no answer."""
    flaky: bool = False
    repeats: SavedIfSet[list[Attempt]] = None

    @property
    def flipped(self) -> bool:
        return _flipped(attempt.verdict for attempt in self.repeats or ())

    @classmethod
    def of(cls, scored: TestResult, names: Sequence[str] | None = None, **fields: Any) -> Self:
        """`fields` replace what is read from the case."""
        case, results = scored.test_case, scored.metrics_data
        names = numbered(names or (result.about.label if result.about else result.name for result in results))
        retrieved = evidence_retrieved(case, results)
        found = {
            "id": case.id or scored.name,
            "verdict": scored.verdict,
            "metrics": list(map(_result, names, results)),
            "evidence_retrieved": retrieved,
            "blame": blame_for(case, results, retrieved) if scored.verdict is Verdict.FAILED else None,
            "document": case.source_file,
            "evolutions": case.evolutions or (),
            "flaky": case.flaky,
        }
        return cls(**{name: value for name, value in (found | _content(case) | fields).items() if value is not None})

    @classmethod
    def repeated(cls, attempts: Sequence[Self]) -> Self:
        """One row for several attempts at a case."""
        if len(attempts) == 1:
            return attempts[0]
        shown = min(attempts, key=_rank)
        metrics = [
            _repeated(own, [each for row in attempts for each in row.metrics if each.name == own.name])
            for own in shown.metrics
        ]
        repeats = [Attempt(row.verdict, row.actual_output) for row in attempts]
        return shown.model_copy(update={"metrics": metrics, "repeats": repeats})


def numbered(names: Iterable[str]) -> list[str]:
    """A name that comes again is numbered."""
    seen: dict[str, int] = {}
    found = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        found.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return found


def _content(case: Case) -> dict[str, Any]:
    if not isinstance(case, LLMTestCase):
        asked = case.scenario or case.turns[0].content
        wanted = [asked, case.expected_outcome, case.user_description, case.chatbot_role, *(case.context or ())]
        return {"input": asked, "expected_output": case.expected_outcome, "turns": case.turns} | _hashed(wanted)
    evidence = [Evidence(source="", quote=each) if isinstance(each, str) else each for each in case.evidence or ()]
    tools = [call.model_dump_json() for call in case.expected_tools or ()]
    wanted = [case.input, case.expected_output, *(each.quote for each in evidence), *(case.context or ()), *tools]
    return {
        "input": case.input,
        "actual_output": case.actual_output,
        "expected_output": case.expected_output,
        "retrieval_context": None if case.retrieval_context is None else case.chunks,
        "tools_called": case.tools_called,
        "evidence": evidence or None,
        "document": case.source_file or next(filter(None, (each.source for each in evidence)), None),
    } | _hashed([*wanted, "unanswerable" * case.unanswerable])


def _hashed(texts: Iterable[str | None]) -> dict[str, str]:
    return {"content_hash": cache_key(*(squeezed(text or "") for text in texts))[:16]}


def _result(name: str, result: MetricResult) -> Result:
    about = result.about
    return Result(
        name,
        result.verdict,
        result.score,
        result.reason,
        result.threshold,
        result.evaluation_model,
        tuple(result.findings),
        result.details,
        about.category if about else "custom",
        result.flaky,
        about.definition if about else "",
    )


def _repeated(shown: Result, results: Sequence[Result]) -> Result:
    scores, verdicts = [each.score for each in results], [each.verdict for each in results]
    given = [score for score in scores if score is not None]
    spread = round(max(given) - min(given), 10) if given else None
    return replace(min([shown, *results], key=_rank), repeats=Repeats(scores, verdicts, spread, _flipped(verdicts)))


def _rank(scored: Row | Result) -> int:
    return WORST_FIRST.index(scored.verdict)


def _flipped(verdicts: Iterable[Verdict]) -> bool:
    return {Verdict.PASSED, Verdict.FAILED} <= set(verdicts)
