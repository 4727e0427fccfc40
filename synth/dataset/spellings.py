"""From a record as DeepEval, Ragas or a person spells it to a golden."""

import ast
import re
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from synth.errors import InputError
from synth.ingest.records import Spelled, parse_json, plain_key
from synth.model.golden import FORMAT, AnyGolden, ConversationalGolden, Evidence, Golden, Quality, Review

Notice = Callable[[str], None]

FIELDS = list(dict.fromkeys([*Golden.model_fields, *ConversationalGolden.model_fields]))
TEXT_FIELDS = frozenset(
    "id input expected_output actual_output scenario expected_outcome user_description source_file language name "
    "comments".split()
)
LIST_FIELDS = frozenset(["context", "retrieval_context", "evolutions", "lineage", "source_files"])
KNOWN = frozenset([*FIELDS, *TEXT_FIELDS, *LIST_FIELDS])
# For a record with no `input`, best first. Where Ragas has a `ground_truth`, its `answer` is the application's.
OTHER_NAMES = {
    "input": ["user_input", "question", "query"],
    "expected_output": ["reference", "ground_truth", "expected_answer", "answer"],
    "context": ["reference_contexts", "contexts"],
    "retrieval_context": ["retrieved_contexts"],
    "actual_output": ["response"],
}
_PARTS: dict[str, Collection[str]] = {
    "review": Review.model_fields,
    "quality": Quality.model_fields,
    "evidence": Evidence.model_fields,
}
_FREE_FORM = ("additional_metadata", "tools_called", "expected_tools", "turns")
_SOURCED = re.compile(r"deepeval_source=(?P<source>.*?),deepeval_context=(?P<context>.*)", re.S)


@dataclass(frozen=True)
class Spelling:
    """What a caller knows about a file that Synth could not: its own names for our keys, and what joins its lists."""

    keys: dict[str, str] = field(default_factory=dict)
    delimiters: dict[str, str] = field(default_factory=dict)

    def named(self, fields: dict[str, Any]) -> dict[str, Any]:
        if not self.keys:
            return fields
        kept = {key: value for key, value in fields.items() if key not in self.keys}
        return kept | {name: fields[key] for key, name in self.keys.items() if key in fields}

    def split(self, fields: dict[str, Any]) -> dict[str, Any]:
        joined = ((name, fields.get(name), by) for name, by in self.delimiters.items() if name in LIST_FIELDS)
        lists = {name: text.split(by) for name, text, by in joined if text and isinstance(text, str)}
        return fields | lists if lists else fields


AS_USUAL = Spelling()


def golden_from(fields: dict[str, Any], place: str, notice: Notice) -> AnyGolden:
    if isinstance(fields.get("format"), int):
        _check_version(fields["format"], place)
        with suppress(ValidationError):  # as Synth wrote it, so nothing is guessed
            return _validated(fields, place)
    fields = _respelled(fields, place, notice)
    _check_version(fields.get("format"), place)
    try:
        return _validated(fields, place)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def renamed(fields: dict[str, Any]) -> dict[str, Any]:
    """With our names for the keys that have one."""
    fields = dict(_with_plain_keys(fields, KNOWN))
    if "input" in fields or "scenario" in fields:
        return fields
    spelled = {plain_key(key): key for key in fields}
    ours = {
        key: name
        for name, others in OTHER_NAMES.items()
        if name not in fields and (key := next((spelled[other] for other in others if other in spelled), None))
    }
    return {ours.get(key, key): value for key, value in fields.items()}


def from_cell(name: str, text: str, place: str) -> Any:
    """The value of a field that is not text, from text. A list of texts may also be left for its pipes to split."""
    if name in TEXT_FIELDS or name not in KNOWN:
        return text
    if name in LIST_FIELDS and not re.fullmatch(r"""\[\s*(["'{].*)?\]""", text, re.S):
        return text
    try:
        return parse_json(text, f"{place}: {name}")
    except InputError:
        # Ragas and pandas write Python literals.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(text)
        raise


def _check_version(version: Any, place: str) -> None:
    if isinstance(version, int | float) and version > FORMAT:
        raise InputError(f"{place}: format {version} is newer than this Synth reads ({FORMAT}). Upgrade Synth.")


def _validated(fields: dict[str, Any], place: str) -> AnyGolden:
    # Some datasets give each question a scenario, as a label.
    is_conversation = (fields.get("scenario") or fields.get("turns")) and not fields.get("input")
    golden = (ConversationalGolden if is_conversation else Golden).model_validate(fields)
    if not golden.question.strip():
        raise InputError(f"{place}: its {golden.QUESTION} is empty. Write one, or delete this golden.")
    if golden.model_extra or any(map(fields.get, _FREE_FORM)):
        try:
            golden.model_dump(mode="json")
        except ValueError as error:
            raise InputError(f"{place}: it holds a value that JSON cannot ({error}).") from error
    return golden


def _respelled(given: dict[str, Any], place: str, notice: Notice) -> dict[str, Any]:
    fields = {key: value for key, value in renamed(given).items() if value is not None}
    if "input" not in fields and not (fields.get("scenario") or fields.get("turns")):
        raise InputError(f"{place}: it has no input. Give it one (or a scenario, or turns), or delete it.")
    for name in [name for name in fields if name in KNOWN]:
        fields[name] = _value(name, fields[name], place, notice)
    if isinstance(review := fields.get("review"), dict) and isinstance(review.get("status"), str):
        review["status"] = review["status"].strip().lower()
    for holder in [fields, *(fields["turns"] if isinstance(fields.get("turns"), list) else [])]:
        if isinstance(holder, dict) and isinstance(chunks := holder.get("retrieval_context"), list):
            holder["retrieval_context"] = [_with_source(chunk) for chunk in chunks]
    is_ragas = not {"user_input", "synthesizer_name"}.isdisjoint(given)
    aside = {key: fields.pop(key) for key in list(fields) if key == "source_files" or (is_ragas and key not in KNOWN)}
    if aside and isinstance(metadata := fields.get("additional_metadata") or {}, dict):
        fields["additional_metadata"] = metadata | aside
    return fields


def _value(name: str, value: Any, place: str, notice: Notice) -> Any:
    if name in TEXT_FIELDS:
        return _text(value)
    if isinstance(value, str):
        value = from_cell(name, value, place) if value or name in LIST_FIELDS else None
    if name in LIST_FIELDS:
        if isinstance(value, str):
            value = value.split("|") if value else []
            if len(value) > 1 and any(piece != piece.strip(" ") for piece in value):
                notice(f"{place}: {name} was split at each '|', and spaces suggest that one was inside a chunk.")
        return [_text(item) for item in value] if isinstance(value, list) else value
    if name in _PARTS:
        if isinstance(value, list):
            return [_with_plain_keys(item, _PARTS[name]) for item in value]
        return _with_plain_keys(value, _PARTS[name])
    return value


def _text(value: Any) -> Any:
    if isinstance(value, Spelled):
        return value.text
    return str(value).lower() if isinstance(value, int | float) else value


def _with_plain_keys(fields: Any, known: Collection[str]) -> Any:
    if not isinstance(fields, dict):
        return fields
    found: dict[str, Any] = {}
    for key, value in fields.items():
        name = plain_key(str(key))
        found[name if name in known and name not in fields and name not in found else key] = value
    return found


def _with_source(chunk: Any) -> Any:
    match = _SOURCED.fullmatch(chunk) if isinstance(chunk, str) else None
    return match.groupdict() if match else chunk
