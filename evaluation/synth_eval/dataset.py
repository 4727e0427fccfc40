"""Datasets, in the module where DeepEval has them."""

from synth.dataset.evaluation_dataset import EvaluationDataset
from synth.model.golden import ConversationalGolden, Golden

__all__ = ["ConversationalGolden", "EvaluationDataset", "Golden"]
