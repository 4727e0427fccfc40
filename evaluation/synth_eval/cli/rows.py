"""A dataset's rows as cases, or as questions for an application."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from synth.dataset.files import check_exists, each_golden
from synth.dataset.identity import ids_of
from synth.errors import InputError
from synth.model.golden import AnyGolden, ConversationalGolden
from synth_eval.apps import CHOICES
from synth_eval.golden_case import case_of
from synth_eval.metrics.metric import Metric
from synth_eval.running.runner import check_metrics
from synth_eval.running.shard import Item
from synth_eval.test_case import ArenaTestCase, ConversationalTestCase, LLMTestCase

_FROM_THE_APPLICATION = ("actual_output", "retrieval_context", "tools_called", "turns")


@dataclass
class Loaded:
    items: list[Item]
    left_out: Counter[str]


def load_items(file: Path, notice: Callable[[str], None], *, to_ask: bool, approved_only: bool) -> Loaded:
    check_exists(file)
    loaded = Loaded([], Counter())
    names: list[Any] = []  # all that an id is made from, since the goldens themselves are not kept
    places = []
    for place, golden in enumerate(each_golden(file, notice)):
        names.append(SimpleNamespace(id=golden.id, question=golden.question))
        if golden.counts and (not approved_only or golden.approved):
            loaded.items.append(_item(golden, file, to_ask=to_ask))
            places.append(place)
        else:
            loaded.left_out["pending" if golden.counts else golden.review.status] += 1
    ids = ids_of(names)
    for item, place in zip(loaded.items, places, strict=True):
        if not item.id:
            item.id = ids[place]
    return loaded


def check_fit(items: Sequence[Item], metrics: Sequence[Metric[Any]], mode: str | None, file: Path) -> None:
    if arena := [metric.key for metric in metrics if ArenaTestCase in metric.takes]:
        raise InputError(
            f"{arena[0]} compares several answers, which a dataset does not hold. Use compare() in Python."
        )
    kinds = {LLMTestCase if isinstance(item, LLMTestCase) else ConversationalTestCase for item in items}
    if mode and kinds - {LLMTestCase if mode == "single-turn" else ConversationalTestCase}:
        raise InputError(f"The plan's mode is {mode}, and {file} has rows of the other mode. Split it, or drop mode.")
    if metrics:
        check_metrics(metrics, kinds)


def check_answered(items: Sequence[Item], metrics: Sequence[Metric[Any]], file: Path, *, choosing: bool) -> None:
    """Without an application. Goldens alone must never pass for its results."""
    if unplayed := [item.id for item in items if isinstance(item, ConversationalGolden)]:
        raise InputError(f"{file}: the conversation {unplayed[0]} has no turns. Have it played with --app: {CHOICES}.")
    if not items or any(getattr(item, name, None) is not None for item in items for name in _FROM_THE_APPLICATION):
        return
    if choosing or any(name in _FROM_THE_APPLICATION for each in metrics for name in each.required_fields(items[0])):
        raise InputError(f"No row of {file} has an actual_output. Add yours, or name an --app: {CHOICES}.")


def _item(golden: AnyGolden, file: Path, *, to_ask: bool) -> Item:
    if isinstance(golden, ConversationalGolden) and (to_ask or not golden.turns):
        return golden
    case = case_of(golden, golden.id, file)
    # Many rows hold the same chunks.
    for chunks in (case.context, getattr(case, "retrieval_context", None)):
        if chunks:
            chunks[:] = [sys.intern(chunk) if type(chunk) is str else chunk for chunk in chunks]
    return case
