"""Scores an LLM application's outputs. The names are those of DeepEval, and are listed in `public.py`."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from synth_eval.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Nothing is loaded until a name is first used."""
        if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
            public = import_module("synth_eval.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'synth_eval' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
