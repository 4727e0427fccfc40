"""Metrics for a run that names none, or all: those that the cases have the fields for."""

from collections.abc import Sequence
from typing import Any

from synth_eval.metrics.catalog import CATALOG
from synth_eval.metrics.metric import Metric, parameters_of
from synth_eval.metrics.parameters import REQUIRED
from synth_eval.test_case import Case, ConversationalTestCase, LLMTestCase

# Every row has their fields, but an answer to a question is not what they are for.
FOR_OTHER_WORK = {"summarization": "summaries", "restricted_refusal": "inputs that must be refused"}


def default_metrics(cases: Sequence[Case]) -> list[Metric[Any]]:
    answers = [case for case in cases if isinstance(case, LLMTestCase)]
    dialogues = [case for case in cases if isinstance(case, ConversationalTestCase)]
    outcome = "goal_accuracy" if any(case.expected_outcome for case in dialogues) else "conversation_completeness"
    grounded = any(turn.retrieval_context for case in dialogues for turn in case.turns)
    # Of each line, the first that applies.
    lines = [
        ["evidence_recall", "contextual_recall", *["contextual_relevancy"] * all(not each.output for each in answers)],
        ["faithfulness"],
        ["answer_precision", "answer_relevancy"],
        ["abstention"] * any(case.unanswerable for case in answers),
        ["tool_correctness"],
        [outcome],
        ["turn_faithfulness" if grounded else "turn_relevancy"],
    ]
    chosen = (next((each for key in line if _applies(each := CATALOG[key](), cases)), None) for line in lines)
    return list(filter(None, chosen))


def all_metrics(cases: Sequence[Case]) -> list[Metric[Any]]:
    """But for those that need a parameter."""
    plain = [
        kind()
        for key, kind in CATALOG.items()
        if key not in FOR_OTHER_WORK and all(each.default is not REQUIRED for each in parameters_of(kind).values())
    ]
    return [metric for metric in plain if _applies(metric, cases)]


def _applies(metric: Metric[Any], cases: Sequence[Case]) -> bool:
    # An empty list of retrieved chunks is a result, but a golden with an empty list of evidence has none.
    return any(
        all(
            getattr(case, name) not in (None, [] if name == "evidence" else None)
            for name in metric.required_fields(case)
        )
        for case in cases
        if isinstance(case, metric.takes)
    )
