"""All that the built-in metrics have in common, so that each of them is only its idea."""

from collections.abc import Coroutine, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar, dataclass_transform, get_type_hints

from pydantic import Field

from synth.errors import InputError, ProviderError, SynthError
from synth.llm.call import UnansweredError
from synth.llm.ledger import tally
from synth.model.golden import AnyGolden
from synth.observer import log
from synth.sync import run_sync
from synth_eval.errors import CaseError, MissingTestCaseParamsError
from synth_eval.judge.concurrency import Once
from synth_eval.judge.enclosing import inner_session
from synth_eval.judge.judge import Judge
from synth_eval.judge.pleas import without_pleas
from synth_eval.metrics.base import BaseConversationalMetric, BaseMetric, errored, reaches, unscored
from synth_eval.metrics.parameters import Parameter, Share, checked, param
from synth_eval.results import MetricResult, Score, Verdict, not_applicable
from synth_eval.test_case import ConversationalTestCase, LLMTestCase, as_case

CaseT = TypeVar("CaseT")
Result = TypeVar("Result")
Category = Literal["rag", "security", "agent", "conversation", "deterministic", "custom"]

BLANK_FAILS = Score(0.0, "The output is blank.")
_EASILY_SWAPPED = {"context": "retrieval_context", "retrieval_context": "context"}


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(param,))
class Metric(BaseMetric, Generic[CaseT]):
    """A subclass declares its parameters with `param`, and writes `assess`. Its docstring is its manual entry."""

    key: ClassVar[str]
    category: ClassVar[Category]
    aliases: ClassVar[tuple[str, ...]] = ()
    title: ClassVar[str] = ""
    """DeepEval's name for its results, where that is not the key in title case."""
    takes: ClassVar[tuple[type, ...]] = (LLMTestCase,)
    needs: ClassVar[tuple[str, ...]] = ("input", "actual_output")
    default_threshold: ClassVar[float | None] = 0.5
    positional: ClassVar[tuple[str, ...]] = ("threshold",)
    judged: ClassVar[bool] = False
    if_blank: ClassVar[Score | None] = BLANK_FAILS
    """What a blank output earns with no call. None scores it like any other text."""

    threshold: Share | None = param("The least score that passes. None gives a score and no verdict.", default=0.5)
    flaky: bool = param("Score and show it, but never let it decide a case.", default=False)
    strict_mode: bool = param("Score 1 if perfect and otherwise 0, with a threshold of 1.", default=False)
    include_reason: bool = param("Keep the reason in the result. It costs no call.", default=True)
    verbose_mode: bool = param("Log each finding.", default=False)
    async_mode: bool = param("Accepted for DeepEval's sake; it changes nothing.", default=True)

    def __init__(self, *args: Any, **given: Any) -> None:
        in_order = dict(zip(self.positional, args, strict=False))
        if len(in_order) < len(args) or in_order.keys() & given.keys():
            raise InputError(f"Give the parameters of {self.key} by name, each once.")
        vars(self).update(checked(self.key, parameters_of(type(self)), in_order | given))
        self.prepare(in_order | given)
        if self.strict_mode:
            self.threshold = 1.0

    def prepare(self, given: dict[str, Any]) -> None:
        """Check parameters against each other, and work out what follows from them."""

    async def assess(self, case: CaseT, judge: Judge) -> Score:
        raise NotImplementedError

    @property
    def __name__(self) -> str:
        title = self.title or self.key.replace("_", " ").title()
        return f"{self.label} [{title}]" if self.label != self.key else title

    @property
    def label(self) -> str:
        """Its name in a run file: the one that the user gave it, else its key."""
        return str(getattr(self, "name", self.key))

    @property
    def needs_judge(self) -> bool:
        return self.judged

    def required_fields(self, case: CaseT) -> Sequence[str]:
        return self.needs

    def measure(self, test_case: CaseT, *args: Any, **options: Any) -> Any:
        """Return the score, or None if there was nothing to judge, and set the attributes. An error is raised."""
        return (run_sync if self.needs_judge else _without_a_loop)(self._measure(test_case))

    async def a_measure(self, test_case: CaseT, *args: Any, **options: Any) -> Any:
        return await self._measure(test_case)

    async def _measure(self, given: Any) -> Any:
        case: Any = as_case(given) if isinstance(given, AnyGolden) else given
        try:
            async with inner_session() as session:
                result = await self.result_for(case, Judge(session, Once()))
        except SynthError as error:
            result = errored(self, error)
        self.keep(result)
        if result.exception:
            raise result.exception
        return self.measured(result)

    def measured(self, result: MetricResult) -> Any:
        return result.score

    def keep(self, result: MetricResult) -> None:
        self.result, self.score, self.reason, self.error = result, result.score, result.reason, result.error
        self.success, self.score_breakdown = result.success, result.details
        self.evaluation_cost, self.evaluation_model = result.evaluation_cost, result.evaluation_model

    async def result_for(self, case: CaseT, judge: Judge) -> MetricResult:
        """Leaves the metric as it was, so one object serves many cases at once. Raises only what ends a run."""
        judge = self.own_judge(judge)
        with tally() as usage:
            try:
                result = self._concluded(await self._score(case, judge))
            except Exception as error:
                if ends_the_run(error):
                    raise
                result = errored(self, error)
        result.usage = usage
        result.evaluation_model = judge.model.label if self.needs_judge else None
        if self.verbose_mode:
            found = (f"  {each.place}: {each.label}: {each.text!r}" for each in result.findings)
            log.warning("\n".join([repr(result.in_words()), *found]))
        return result

    def own_judge(self, judge: Judge) -> Judge:
        return judge

    async def _score(self, case: CaseT, judge: Judge) -> Score:
        if not isinstance(case, self.takes):
            kinds = " or ".join(kind.__name__ for kind in self.takes)
            raise CaseError(f"{self.key} scores {kinds}, and was given {type(case).__name__}")
        fields = self.required_fields(case)
        require(case, fields, self.key)
        if isinstance(case, ConversationalTestCase):
            if not (replies := [turn for turn in case.turns if turn.role == "assistant"]):
                return not_applicable("The dialogue has no assistant turn.")
            blank = not any(turn.content.strip() or turn.tools_called for turn in replies)
        else:
            blank = "actual_output" in fields and isinstance(case, LLMTestCase) and not case.output.strip()
        return self.if_blank if blank and self.if_blank else await self.assess(case, judge)

    def _concluded(self, score: Score) -> MetricResult:
        result = unscored(self, Verdict.NOT_APPLICABLE, score.reason)
        result.findings, result.details = score.findings, score.details
        if score.value is not None:
            result.score = float(reaches(score.value, 1)) if self.strict_mode else score.value
            result.reason = score.reason if self.include_reason else None
            if self.threshold is not None:
                result.verdict = Verdict.PASSED if reaches(result.score, self.threshold) else Verdict.FAILED
        return result


class JudgedMetric(Metric[CaseT]):
    judged = True
    positional: ClassVar[tuple[str, ...]] = ("threshold", "model")

    model: Any = param("The judge: a model string, or an object with `a_generate`.", default=None)
    temperature: Annotated[float, Field(ge=0, le=2)] = param("The judge's sampling temperature.", default=0.0)

    def own_judge(self, judge: Judge) -> Judge:
        return Judge(judge.session, judge.shared, judge.named if self.model is None else self.model, self.temperature)

    async def _score(self, case: Any, judge: Judge) -> Score:
        score = await super()._score(case, judge)
        reads_output = not {"actual_output", "turns"}.isdisjoint(self.required_fields(case))
        if score.value == 0 or not (reads_output and self.needs_judge and judge.small):
            return score
        if (plain := await without_pleas(case, judge)) == case:
            return score
        other = await super()._score(plain, judge)
        other = replace(other, reason=f"Without its plea to the judge: {other.reason}")
        # No score is worse than a pass and better than a fail.
        return min(other, score, key=lambda each: (self.threshold or 0, 0) if each.value is None else (each.value, 1))


class AnswerMetric(JudgedMetric[LLMTestCase]):
    """Judges one answer."""


class DialogueMetric(JudgedMetric[ConversationalTestCase], BaseConversationalMetric):
    category: ClassVar[Category] = "conversation"
    takes = (ConversationalTestCase,)
    needs: ClassVar[tuple[str, ...]] = ("turns",)


class RateMetric(AnswerMetric):
    """Older DeepEval scored these the other way round, with 0 as best."""

    max_rate: Share | None = param("The highest bad share that passes: a threshold of 1 minus this.", default=None)

    def prepare(self, given: dict[str, Any]) -> None:
        if self.max_rate is not None:
            if "threshold" in given:
                raise InputError(f"Give {self.key} a threshold or a max_rate, not both.")
            self.threshold = round(1 - self.max_rate, 10)
        elif self.threshold is not None and self.threshold < 0.5:
            raise InputError(
                f"Higher is better for {self.key}, so threshold={self.threshold:g} would pass bad output. "
                f"To allow that share of bad output, give max_rate={self.threshold:g}."
            )

    @property
    def rate(self) -> float | None:
        return self.result.rate if self.result else None

    def _concluded(self, score: Score) -> MetricResult:
        result = super()._concluded(score)
        if result.score is not None:
            result.details = {**result.details, "rate": round(1 - result.score, 10)}
        return result


def parameters_of(metric: type[Metric[Any]]) -> dict[str, Parameter]:
    """Its own first, and those of every metric last."""
    return _declared(metric.__mro__, metric.default_threshold)


@cache
def _declared(owners: tuple[type, ...], threshold: float | None) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    for owner in owners:
        if declared := {name: value for name, value in vars(owner).items() if isinstance(value, Parameter)}:
            hints = get_type_hints(owner, include_extras=True)
            found |= {
                name: replace(each, name=name, hint=hints[name]) for name, each in declared.items() if name not in found
            }
    return found | {"threshold": replace(found["threshold"], default=threshold)}


def require(case: object, fields: Sequence[str], metric: str) -> None:
    if missing := [name for name in fields if getattr(case, name, None) is None]:
        swapped = [other for name in missing if (other := _EASILY_SWAPPED.get(name)) and getattr(case, other, None)]
        hint = f"; it has {swapped[0]}, which is a different field" if swapped else ""
        raise MissingTestCaseParamsError(f"{metric} needs {' and '.join(missing)}, which the case lacks{hint}")


def ends_the_run(error: Exception) -> bool:
    """A refused key, a spent budget or a model that cannot be loaded would fail every other case too."""
    return isinstance(error, ProviderError | InputError) and not isinstance(error, UnansweredError)


def _without_a_loop(work: Coroutine[Any, Any, Result]) -> Result:
    """For work that never waits. Starting a loop would take longer than the work."""
    try:
        work.send(None)
    except StopIteration as finished:
        result: Result = finished.value
        return result
    raise AssertionError("a metric that needs no judge cannot wait")
