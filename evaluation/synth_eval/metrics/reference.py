"""The catalog in words, for the terminal and for `docs/metrics.md`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from synth_eval.metrics.catalog import COMMON_PARAMETERS, Entry, ParameterEntry

_OPENING = """\
# Metrics

`synth metrics --reference` writes this page from the catalog. Every score is from 0 to 1, higher is better, and a score
passes if it is at least the threshold. [Evaluating](evaluating.md) gives the rules that they share.

Every metric takes these parameters; `model` and `temperature` are for those that can use a judge.
"""
_HEADINGS = {"rag": "RAG"}


def facts(entry: Entry) -> list[tuple[str, str]]:
    found = {
        "Python": ", ".join(entry.classes),
        "Aliases": ", ".join(entry.aliases),
        "Needs": entry.needs,
        "Judge": "yes" if entry.requires_llm_judge else "no",
        "Threshold": "none" if entry.threshold is None else f"{entry.threshold:g}",
    }
    return [(label, text) for label, text in found.items() if text]


def type_and_default(parameter: ParameterEntry) -> tuple[str, str]:
    kind = parameter.type.replace("string_list", "list")
    if parameter.choices:
        kind = f"{'any' if kind == 'list' else 'one'} of {', '.join(parameter.choices)}"
    if parameter.required or parameter.default in (None, ()):
        return kind, "required" if parameter.required else "optional"
    return kind, "default all" if isinstance(parameter.default, tuple) else f"default {json.dumps(parameter.default)}"


def reference_page(entries: Sequence[Entry]) -> str:
    common = {**COMMON_PARAMETERS, "threshold": replace(COMMON_PARAMETERS["threshold"], default=None)}
    parts = [_OPENING, _table([ParameterEntry.of(each) for each in common.values()])]
    for category, members in groupby(entries, lambda entry: entry.category):
        parts.append(f"## {_HEADINGS.get(category, category.title())}\n")
        for entry in members:
            listed = "".join(f"- {label}: {text}\n" for label, text in facts(entry))
            parts += [f"### {entry.name}\n", f"{entry.description}\n", listed]
            parts += [_table(entry.own_parameters)] if entry.own_parameters else []
    return "\n".join(parts)


def _table(parameters: Sequence[ParameterEntry]) -> str:
    rows = (f"| `{each.name}` | {' | '.join(type_and_default(each))} | {each.description} |\n" for each in parameters)
    return "| Parameter | Type | | Meaning |\n|---|---|---|---|\n" + "".join(rows)
