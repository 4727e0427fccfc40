"""A list of tests, for `tests: file://...` in a promptfoo config."""

import re
from collections.abc import Sequence
from pathlib import Path

from synth.dataset.exports.records import Fields, check_extension, single_turn, write_records
from synth.dataset.spellings import Notice
from synth.model.golden import AnyGolden, Golden

# promptfoo renders texts as templates, some of them twice, and loads or runs what these prefixes name.
_WOULD_RUN = re.compile(r"(?<=\{)(?=[{%#])|(?<=#)(?=\})|\A(?=\s*(?:file://|package:))")
_WORD_JOINER = "\u2060"


def export(goldens: Sequence[AnyGolden], path: Path, notice: Notice) -> int:
    check_extension(path, "promptfoo", ".yaml", ".yml", ".json", ".jsonl", ".csv")
    tests = [_test(golden) for golden in single_turn(goldens, "promptfoo", notice)]
    if defused := sum(any(_WORD_JOINER in text for text in test["vars"].values()) for test in tests):
        notice(
            f"Text that promptfoo would run as a template or a file has an invisible mark in it ({defused:,} tests)."
        )
    return write_records(path, list(map(_row, tests)) if path.suffix.lower() == ".csv" else tests, notice)


def _test(golden: Golden) -> Fields:
    # Context is one text, since a list would fan out into a test for each chunk.
    given = {"input": golden.input, "expected_output": golden.answer, "context": "\n\n".join(golden.context or [])}
    texts = {name: _inert(text) for name, text in given.items() if text}
    metadata = {"id": golden.id, "kind": golden.kind, "source": golden.source_file}
    test: Fields = {"description": _inert(golden.name or golden.id or golden.input), "vars": texts}
    if golden.answer:
        test["assert"] = [{"type": "factuality", "value": texts["expected_output"]}]
    return test | {"metadata": {name: _inert(text) for name, text in metadata.items() if text}}


def _row(test: Fields) -> Fields:
    expected = "".join(f"{check['type']}:{check['value']}" for check in test.get("assert", []))
    return {**test["vars"], "__expected": expected, "__description": test["description"]}


def _inert(text: str) -> str:
    return _WOULD_RUN.sub(_WORD_JOINER, text)
