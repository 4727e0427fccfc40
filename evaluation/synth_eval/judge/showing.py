"""A case's fields as labelled lines and numbered items. Outside text enters a prompt only this way."""

import json
import string
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from synth.ingest.sentences import split_sentences
from synth.llm.tasks import block
from synth_eval.judge.checks import Item, in_words
from synth_eval.test_case import LLMTestCase, RetrievedContextData, ToolCall

_RULES_AND_FENCES = string.punctuation + string.whitespace


def sentences(text: str, place: str = "") -> list[Item]:
    return [Item(sys.intern(f"{place}sentence {number}"), each) for number, each in enumerate(_split(text), 1)]


@lru_cache(maxsize=4096)
def _split(text: str) -> Sequence[str]:
    """A retriever returns the same chunks again and again, and their findings can share one copy of each sentence."""
    found = [span.of(text) for span in split_sentences(text)]
    return [sentence for sentence in found if sentence.strip(_RULES_AND_FENCES)] or found


def numbered(noun: str, texts: Iterable[str]) -> list[Item]:
    return [Item(f"{noun} {number}", text) for number, text in enumerate(texts, 1)]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def call_text(call: ToolCall, *, with_output: bool = True) -> str:
    returned = f" returned {as_json(call.output)}" if with_output and call.output is not None else ""
    return f"{call.name}({as_json(call.input_parameters) if call.input_parameters else ''}){returned}"


def tool_lines(label: str, tools: Iterable[ToolCall]) -> list[str]:
    """Tools as they are offered: by name and purpose."""
    described = (" - ".join(filter(None, [call_text(tool, with_output=False), tool.description])) for tool in tools)
    return [block(label, text) for text in described]


def value_lines(label: str, value: Any) -> list[str]:
    if not isinstance(value, list):
        return [block(f"{label}:", _text(value))]
    return [block(f"{label} {number}:", _text(each)) for number, each in enumerate(value, 1)] or [f"{label}: (none)"]


def field_lines(case: object, fields: Iterable[str]) -> list[str]:
    return [line for name in fields for line in value_lines(in_words(name), getattr(case, name))]


def _text(value: Any) -> str:
    if isinstance(value, ToolCall):
        return call_text(value)
    if isinstance(value, RetrievedContextData):
        return f"({value.source}) {value.context}"
    return value if isinstance(value, str) else as_json(value)


def exchange_lines(case: LLMTestCase) -> list[str]:
    return [block("User:", case.input), block("Reply:", case.output)]
