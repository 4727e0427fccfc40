"""YAML, as one list of goldens.

Values are built from the parser's events, and not by its loader: that one is several times slower, has no limit on
depth or aliases, and reads `no`, `0420` and `3.10` as false, 272 and 3.1.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from synth.dataset.spellings import LIST_FIELDS, TEXT_FIELDS
from synth.errors import InputError
from synth.ingest.records import Record

DEEPEST = 100
MOST_REPEATED_CHARACTERS = 100_000_000

_WORDS = {"true": True, "false": False}
_NULLS = ("", "~", "null", "Null", "NULL")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,300})(\.[0-9]*)?([eE][-+]?[0-9]+)?\Z")
_COMMENTS_AT_END = re.compile(r"(?:#.*\n|\r?\n)*\Z")


@dataclass
class _Node:
    value: Any
    size: int
    """In characters, with aliases spelled out."""


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.anchors: dict[str, _Node] = {}
        self.size = self.repeated = 0

    def goldens(self) -> Iterator[tuple[Any, Any]]:
        """Each with where it starts."""
        for event in self.events:
            if isinstance(event, yaml.SequenceStartEvent):
                for first in self._until(yaml.SequenceEndEvent):
                    if not isinstance(fields := self._value(first, 0), dict):
                        raise self._fault(first, "a golden must have keys, as in '- input: ...'")
                    yield first.start_mark, fields
            elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
                raise self._fault(event, "the file must be a list of goldens, each beginning with '- '")

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def _value(self, event: Any, depth: int, *, as_text: bool = False) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if depth > DEEPEST:
            raise self._fault(event, f"it is nested more than {DEEPEST} deep")
        before = self.size
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self.size += len(event.value) + 1
            value = _plain(event.value, as_text) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1, as_text=as_text) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(depth)
        self.size += 1
        if event.anchor:
            self.anchors[event.anchor] = _Node(value, self.size - before)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fault(event, "a key must be text; put a value that holds braces in quotes")
            if (key := event.value) in found:
                raise self._fault(event, f"'{key}' is given twice; is a '- ' missing?")
            as_text = not depth and (key in TEXT_FIELDS or key in LIST_FIELDS)
            value = self._value(next(self.events), depth + 1, as_text=as_text)
            if key == "<<" and not event.style and isinstance(value, dict):
                merged = value
            else:
                found[key] = value
        return merged | found

    def _alias(self, event: Any) -> Any:
        if not (node := self.anchors.get(event.anchor)):
            raise self._fault(event, f"*{event.anchor} names no anchor; put text that begins with * in quotes")
        self.size += node.size
        self.repeated += node.size
        if self.repeated > MOST_REPEATED_CHARACTERS:
            raise self._fault(event, f"aliases repeat more than {MOST_REPEATED_CHARACTERS:,} characters")
        return node.value

    def _fault(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self.path}, line {event.start_mark.line + 1}: {cause}.")


def _plain(text: str, as_text: bool) -> Any:
    if text in _NULLS:
        return None
    if as_text:
        return text
    if number := _NUMBER.match(text):
        return float(text) if number[1] or number[2] else int(text)
    return _WORDS.get(text.lower(), text) if len(text) < 6 else text


def read(path: Path, text: str) -> list[Record]:
    reader = _Reader(path, text)
    try:
        found = list(reader.goldens())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}).") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML ({error}).") from error
    records = [Record(f"{path}, line {mark.line + 1}", fields) for mark, fields in found]
    starts = [mark.index - 2 for mark, _ in found]
    is_plain_list = all(mark.column == 2 and text.startswith("- ", mark.index - 2) for mark, _ in found)
    if not starts or not is_plain_list or reader.anchors or re.search(r"\n(?:---|\.\.\.)\s", text[starts[0] :]):
        return records
    return list(_with_their_text(records, starts, text if text.endswith("\n") else text + "\n"))


def _with_their_text(records: list[Record], starts: list[int], text: str) -> Iterator[Record]:
    lead = text[: starts[0]]
    for record, (start, end) in zip(records, pairwise([*starts, len(text)]), strict=True):
        comment = text.find("\n#", start, end) + 1
        cut = comment if comment and end < len(text) and _COMMENTS_AT_END.match(text, comment, end) else end
        yield record._replace(text=text[start:cut], lead=lead)
        lead = text[cut:end]


def _represent_text(dumper: Any, text: str) -> Any:
    style = None
    if re.search("[\x85\u2028\u2029]", text) or text.endswith("\n\n") or text == "\n":
        style = '"'  # what a block would not keep, or would keep only by ending the document
    elif "\n" in text:
        style = "|"
    elif _NUMBER.match(text) or text.lower() in _WORDS:
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _dumper(base: type[Any]) -> type[Any]:
    dumper: type[Any] = type("Dumper", (base,), {"ignore_aliases": lambda self, data: True})
    dumper.add_representer(str, _represent_text)
    return dumper


_QUICK, _FULL = _dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)), _dumper(yaml.SafeDumper)


def item(fields: dict[str, Any]) -> str:
    """One entry of the list. No line is folded, so that a diff shows what was edited and nothing else."""

    def dump(dumper: type[Any]) -> str:
        text: str = yaml.dump([fields], Dumper=dumper, allow_unicode=True, sort_keys=False, width=2**30)
        return text

    quick = dump(_QUICK)
    return dump(_FULL) if "\\U000" in quick else quick  # libyaml escapes emoji and rare Chinese characters
