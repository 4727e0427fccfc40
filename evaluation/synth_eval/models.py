"""The base class that DeepEval users give their own judges."""

from typing import Any


class DeepEvalBaseLLM:
    """A base for your own judge. Any object with `async a_generate(prompt)` does as well."""

    def __init__(self, model_name: str | None = None, *args: Any, **options: Any) -> None:
        self.model_name = model_name
        self.model = self.load_model(*args, **options)

    def load_model(self, *args: Any, **options: Any) -> Any:
        return None
