"""One golden as the page shows it. Text is cut into parts here, since JavaScript counts characters differently."""

import json
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any

from synth.dataset.staleness.layout import Layout, bare
from synth.ingest.sentences import Span
from synth.model.golden import AnyGolden, ConversationalGolden, Difference, Evidence
from synth.review.rows import Row

Parts = list[tuple[str, bool]]
"""A text in pieces, each marked or not."""

MOST_WORDS_COMPARED = 3000
_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u0dff\uac00-\ud7af]+\s*|\S\s*|\s+")
_SHOWN_IN_THEIR_OWN_PLACE = set(
    "format id input expected_output scenario expected_outcome context source_file evidence evolutions lineage "
    "language quality review turns persona".split()
)


def golden_view(row: Row) -> dict[str, Any]:
    golden, review = row.golden, row.golden.review
    rest = golden.model_dump(mode="json", exclude=_SHOWN_IN_THEIR_OWN_PLACE)
    view = row.brief() | {
        "question": golden.question,
        "answer": golden.answer,
        "kind": golden.kind,
        "language": golden.language,
        "source": golden.source_file,
        "passages": _passages(golden),
        "lineage": [wording for wording in golden.lineage if wording != golden.question],
        "quality": golden.quality and golden.quality.model_dump(mode="json"),
        "review": review.model_dump(include={"by", "at", "note"}),
        "lapsed": review.status == "approved" and row.status != "approved",
        "edited": bool(review.earlier),
        "differences": difference_views(review.drift.differences if review.drift else []),
        "gone": bool(review.drift and not review.drift.evidence),
        "more": {name: _as_text(value) for name, value in rest.items() if value not in (None, "", [], {})},
    }
    if isinstance(golden, ConversationalGolden):
        turns = [turn.model_dump(include={"role", "content"}) for turn in golden.turns or []]
        view |= {"conversation": True, "turns": turns, "persona": golden.user_description}
    return view


def passage(text: str, spans: Iterable[Span], evidence: list[Evidence]) -> dict[str, Any]:
    parts: Parts = []
    at = 0
    for start, end in sorted(spans):
        parts += [(text[at:start], False), (text[max(at, start) : end], True)]
        at = max(at, end)
    return {
        "parts": [part for part in [*parts, (text[at:], False)] if part[0]],
        "source": evidence[0].source if evidence else None,
        "heading": evidence[0].heading if evidence else None,
        "pages": sorted({each.page for each in evidence if each.page}),
    }


def difference_views(differences: list[Difference]) -> list[dict[str, Any]]:
    return [{"source": each.source, **_compared(each.old, each.new)} for each in differences]


def _passages(golden: AnyGolden) -> list[dict[str, Any]]:
    passages, unplaced = [], list(golden.evidence)
    for text in golden.context or []:
        layout = Layout(text)
        found = [(each, span) for each in unplaced if (span := next(layout.find(bare(each.quote)), None))]
        placed = [each for each, _ in found]
        passages.append(passage(text, [span for _, span in found], placed))
        unplaced = [each for each in unplaced if each not in placed]
    return passages + [passage(each.quote, [Span(0, len(each.quote))], [each]) for each in unplaced]


def _compared(old: str, new: str | None) -> dict[str, Parts | None]:
    before, after = _WORD.findall(old), _WORD.findall(new or "")
    if new is None or len(before) + len(after) > MOST_WORDS_COMPARED:
        return {"old": [(old, True)], "new": None if new is None else [(new, True)]}
    steps = SequenceMatcher(
        None, list(map(str.strip, before)), list(map(str.strip, after)), autojunk=False
    ).get_opcodes()
    return {
        "old": [("".join(before[start:end]), tag != "equal") for tag, start, end, _, _ in steps if end > start],
        "new": [("".join(after[start:end]), tag != "equal") for tag, _, _, start, end in steps if end > start],
    }


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1)
