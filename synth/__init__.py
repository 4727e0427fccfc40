"""Synth turns a folder of documents into verified, traceable goldens."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from synth.dataset.evaluation_dataset import EvaluationDataset
    from synth.errors import InputError, ProviderError, SynthError
    from synth.generate.synthesizer import Synthesizer
    from synth.model.config import (
        ContextConstructionConfig,
        Evolution,
        EvolutionConfig,
        FiltrationConfig,
        StylingConfig,
    )
    from synth.model.golden import ConversationalGolden, Golden, Persona

__all__ = [
    "ContextConstructionConfig",
    "ConversationalGolden",
    "EvaluationDataset",
    "Evolution",
    "EvolutionConfig",
    "FiltrationConfig",
    "Golden",
    "InputError",
    "Persona",
    "ProviderError",
    "StylingConfig",
    "SynthError",
    "Synthesizer",
]

# Searched in this order, lightest first, when a name is first used: `synth --help` loads none of them.
_HOMES = ("errors", "model.config", "model.golden", "dataset.evaluation_dataset", "generate.synthesizer")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'synth' has no attribute '{name}'")
        modules = (import_module(f"synth.{home}") for home in _HOMES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
