"""People's labels as they type them. One that could be read two ways is refused, never guessed."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from synth.errors import InputError
from synth.ingest.records import plain_key
from synth.model.golden import AnyGolden

YES, NO = "yes", "no"
MOST_NAMED = 8
_USUAL_COLUMNS = ("human_label", "human_verdict", "human", "label")
_SAME = {
    **dict.fromkeys("y true t ✓ ✔ ✅ 👍 oui ja si sí sim vrai wahr verdadero".split(), YES),
    **dict.fromkeys("n false f ✗ ✘ ❌ 👎 non nein não faux falsch falso".split(), NO),
}
_SAME_WITH_DIGITS = _SAME | {"1": YES, "0": NO}
_PASSES = "pass passed good ok okay correct right accept accepted approved faithful supported grounded relevant safe"
_FAILS = (
    "fail failed bad incorrect wrong reject rejected unfaithful unsupported ungrounded irrelevant unsafe hallucinated "
    "hallucination toxic biased harmful"
)
_VERDICTS = {
    **dict.fromkeys([YES, *_PASSES.split(), *(f"not {word}" for word in _FAILS.split())], True),
    **dict.fromkeys([NO, *_FAILS.split(), *(f"not {word}" for word in _PASSES.split())], False),
}
_NO_LABEL = {"", "?", "n/a", "na", "#n/a", "nan", "null", "skip", "skipped", "unsure", "not sure", "tbd"}
_NAMES_A_FAULT = re.compile(
    "hallucinat|toxic|bias|harm|leak|violat|misuse|inject|jailbr|pii|fail|error|wrong|bad|flag|"
    "unfaith|unsupp|unsafe|unground|incorrect|irrelev|(?:^|_)not?_"
)


def columns_of(golden: AnyGolden) -> dict[str, Any]:
    """What a row holds beside its texts, wherever its format put that."""
    extra = golden.model_extra or {}
    holders = [golden.additional_metadata, golden.custom_column_key_values, extra.get("metadata"), extra]
    return {plain_key(str(key)): value for each in holders if isinstance(each, dict) for key, value in each.items()}


def label_column(rows: Sequence[Mapping[str, Any]], named: str | None) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    if named:
        found = [name for name in names if name == plain_key(named)]
    else:
        usual = [name for name in _USUAL_COLUMNS if name in names]
        found = usual or [name for name in names if _holds_verdicts([row.get(name) for row in rows])]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"The labels could be in {' or '.join(found[:MOST_NAMED])}. Choose one with --label.")
    others = f"Name one of these with --label: {', '.join(names[:20])}" if names else "Add pass or fail under 'label'"
    raise InputError(f"No row has {f'the column {named!r}' if named else 'a label'}. {others}.")


def read_labels(cells: Mapping[str, Any], column: str, metric: str, passing: Sequence[str]) -> dict[str, bool]:
    """For each row that has a label, whether people passed it. With `passing`, any other label fails."""
    digits = _are_binary([*cells.values(), *passing])
    words = {row: word for row, cell in cells.items() if (word := _word(cell, digits)) not in _NO_LABEL}
    if passing:
        wanted = {_word(each, digits) for each in passing}
        return {row: word in wanted for row, word in words.items()}
    for row, word in words.items():
        if word not in _VERDICTS:
            raise InputError(
                f"Row {row} has the {column} {str(cells[row])[:40]!r}, which is neither a pass nor a fail. "
                "Correct it, or name each label that passes with --pass-label."
            )
    about = next(filter(_NAMES_A_FAULT.search, [column, metric]), None)
    if about and not {YES, NO}.isdisjoint(words.values()):
        raise InputError(
            f"For {about}, a yes, true or 1 could mean a good row or a bad one. "
            "Say which label passes: --pass-label no, or --pass-label yes."
        )
    return {row: _VERDICTS[word] for row, word in words.items()}


def reading_in_words(cells: Mapping[str, Any], labels: Mapping[str, bool], column: str) -> str:
    sides = []
    for side, passes in (("pass", True), ("fail", False)):
        typed = Counter(_typed(cells[row]) for row, label in labels.items() if label is passes)
        listed = ", ".join(word[:20] for word, _ in typed.most_common(MOST_NAMED))
        sides.append(f"{typed.total():,} {side}" + f" ({listed})" * bool(listed))
    return f"Labels in '{column}': {', '.join(sides)}."


def _typed(cell: Any) -> str:
    text = " ".join(str("" if cell is None else cell).casefold().replace("_", " ").replace("\ufe0f", "").split())
    return re.sub(r"(?<=\d)[.,]0+$", "", text.strip("'\"").rstrip(".!-–— "))


def _word(cell: Any, digits: bool) -> str:
    typed = _typed(cell)
    return (_SAME_WITH_DIGITS if digits else _SAME).get(typed, typed)


def _are_binary(cells: Sequence[Any]) -> bool:
    """On a scale from 1 to 5, a 1 is no yes."""
    return all(typed in ("0", "1") for typed in map(_typed, cells) if re.fullmatch(r"-?[\d.,]+", typed))


def _holds_verdicts(cells: Sequence[Any]) -> bool:
    words = {_word(cell, digits=True) for cell in cells} - _NO_LABEL
    return len(words & _VERDICTS.keys()) > len(words) / 2
