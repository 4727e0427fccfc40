"""Every name that `synth_eval` offers."""

from importlib import import_module
from typing import TYPE_CHECKING

from synth.errors import InputError, ProviderError, ReplyError, SynthError
from synth.model.golden import ConversationalGolden, Golden
from synth_eval import metrics, test_case
from synth_eval.api import EvaluationResult, a_evaluate, compare, evaluate
from synth_eval.apps.asking import a_answer, answer
from synth_eval.configs import AsyncConfig, CacheConfig, DisplayConfig, ErrorConfig
from synth_eval.errors import CaseError, MissingTestCaseParamsError
from synth_eval.metrics import *  # noqa: F403
from synth_eval.models import DeepEvalBaseLLM
from synth_eval.results import Finding, MetricResult, TestResult, Verdict
from synth_eval.test_case import *  # noqa: F403
from synth_eval.testing.assertion import assert_test
from synth_eval.testing.suite import SetupWarning, log_hyperparameters

if TYPE_CHECKING:
    from synth import EvaluationDataset
    from synth_eval.plan import load_plan
else:

    def __getattr__(name: str) -> object:
        """The readers of datasets and plans are loaded only for those who use them."""
        if not (home := {"EvaluationDataset": "synth", "load_plan": "synth_eval.plan"}.get(name)):
            raise AttributeError(name)
        return getattr(import_module(home), name)


__all__ = [
    "AsyncConfig",
    "CacheConfig",
    "CaseError",
    "ConversationalGolden",
    "DeepEvalBaseLLM",
    "DisplayConfig",
    "ErrorConfig",
    "EvaluationDataset",
    "EvaluationResult",
    "Finding",
    "Golden",
    "InputError",
    "MetricResult",
    "MissingTestCaseParamsError",
    "ProviderError",
    "ReplyError",
    "SetupWarning",
    "SynthError",
    "TestResult",
    "Verdict",
    "a_answer",
    "a_evaluate",
    "answer",
    "assert_test",
    "compare",
    "evaluate",
    "load_plan",
    "log_hyperparameters",
]
__all__ += metrics.__all__
__all__ += test_case.__all__
