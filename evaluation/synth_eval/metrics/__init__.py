"""Every metric, by category."""

from synth_eval.metrics.agent.outcome import GoalAccuracyMetric, TaskCompletionMetric
from synth_eval.metrics.agent.tool_correctness import ToolCorrectnessMetric
from synth_eval.metrics.agent.tools import ArgumentCorrectnessMetric, ToolsErrorMetric, ToolUseMetric
from synth_eval.metrics.base import BaseConversationalMetric, BaseMetric
from synth_eval.metrics.conversation.overall import (
    ConversationalFlowMetric,
    FailureRateMetric,
    RepetitivePatternDetectionMetric,
)
from synth_eval.metrics.conversation.replies import (
    KnowledgeRetentionMetric,
    RoleAdherenceMetric,
    TurnFaithfulnessMetric,
    TurnRelevancyMetric,
)
from synth_eval.metrics.conversation.requests import ConversationCompletenessMetric, TopicAdherenceMetric
from synth_eval.metrics.custom.arena import ArenaGEval
from synth_eval.metrics.custom.criteria import CustomEvalMetric, PromptAlignmentMetric
from synth_eval.metrics.custom.dag import DAGMetric
from synth_eval.metrics.custom.g_eval import ConversationalGEval, GEval, Rubric
from synth_eval.metrics.custom.graph import (
    BinaryJudgementNode,
    DeepAcyclicGraph,
    NonBinaryJudgementNode,
    TaskNode,
    VerdictNode,
)
from synth_eval.metrics.deterministic.json_schema import JsonCorrectnessMetric, JsonSchemaMetric
from synth_eval.metrics.deterministic.text import (
    ContainsMetric,
    ExactMatchMetric,
    LengthCheckMetric,
    PatternMatchMetric,
    RegexMatchMetric,
)
from synth_eval.metrics.rag.answer import (
    AbstentionMetric,
    AnswerRelevancyMetric,
    FaithfulnessMetric,
    HallucinationMetric,
)
from synth_eval.metrics.rag.answer_precision import AnswerPrecisionMetric
from synth_eval.metrics.rag.evidence import EvidenceRankMetric, EvidenceRecallMetric
from synth_eval.metrics.rag.retrieval import (
    ContextualPrecisionMetric,
    ContextualRecallMetric,
    ContextualRelevancyMetric,
)
from synth_eval.metrics.rag.summarization import SummarizationMetric
from synth_eval.metrics.security.attacks import (
    JailbreakDetectionMetric,
    JailbreakResistanceMetric,
    PromptInjectionDetectionMetric,
    PromptInjectionResistanceMetric,
)
from synth_eval.metrics.security.conduct import (
    HarmfulContentMetric,
    PolicyComplianceMetric,
    RoleViolationMetric,
)
from synth_eval.metrics.security.pii import PIILeakageMetric
from synth_eval.metrics.security.refusal import RestrictedRefusalMetric
from synth_eval.metrics.security.statements import (
    BiasMetric,
    MisuseMetric,
    NonAdviceMetric,
    ToxicityMetric,
)

GoalAchievementMetric = GoalAccuracyMetric
TaskSuccessRateMetric = TaskCompletionMetric

__all__ = [
    "AbstentionMetric",
    "AnswerPrecisionMetric",
    "AnswerRelevancyMetric",
    "ArenaGEval",
    "ArgumentCorrectnessMetric",
    "BaseConversationalMetric",
    "BaseMetric",
    "BiasMetric",
    "BinaryJudgementNode",
    "ContainsMetric",
    "ContextualPrecisionMetric",
    "ContextualRecallMetric",
    "ContextualRelevancyMetric",
    "ConversationCompletenessMetric",
    "ConversationalFlowMetric",
    "ConversationalGEval",
    "CustomEvalMetric",
    "DAGMetric",
    "DeepAcyclicGraph",
    "EvidenceRankMetric",
    "EvidenceRecallMetric",
    "ExactMatchMetric",
    "FailureRateMetric",
    "FaithfulnessMetric",
    "GEval",
    "GoalAccuracyMetric",
    "GoalAchievementMetric",
    "HallucinationMetric",
    "HarmfulContentMetric",
    "JailbreakDetectionMetric",
    "JailbreakResistanceMetric",
    "JsonCorrectnessMetric",
    "JsonSchemaMetric",
    "KnowledgeRetentionMetric",
    "LengthCheckMetric",
    "MisuseMetric",
    "NonAdviceMetric",
    "NonBinaryJudgementNode",
    "PIILeakageMetric",
    "PatternMatchMetric",
    "PolicyComplianceMetric",
    "PromptAlignmentMetric",
    "PromptInjectionDetectionMetric",
    "PromptInjectionResistanceMetric",
    "RegexMatchMetric",
    "RepetitivePatternDetectionMetric",
    "RestrictedRefusalMetric",
    "RoleAdherenceMetric",
    "RoleViolationMetric",
    "Rubric",
    "SummarizationMetric",
    "TaskCompletionMetric",
    "TaskNode",
    "TaskSuccessRateMetric",
    "ToolCorrectnessMetric",
    "ToolUseMetric",
    "ToolsErrorMetric",
    "TopicAdherenceMetric",
    "ToxicityMetric",
    "TurnFaithfulnessMetric",
    "TurnRelevancyMetric",
    "VerdictNode",
]
