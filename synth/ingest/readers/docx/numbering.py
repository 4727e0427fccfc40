"""List numbers, which Word does not store but counts as it draws."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from synth.ingest.readers.docx.styles import Styles, W, value

_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)


class Numbering:
    def __init__(self, elements: Sequence[Any], styles: Styles) -> None:
        self._styles = styles
        self._definitions = {each.get(W + "abstractNumId"): each for each in elements if each.tag == W + "abstractNum"}
        self._lists = {each.get(W + "numId"): each for each in elements if each.tag == W + "num"}
        # Lists with one definition share their counters, unless one restarts them.
        self._counters: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str | None, int]] = set()

    def next_marker(self, paragraph: Any) -> tuple[str, int]:
        """The marker of this paragraph, empty if it has none, and its depth. Call it once for each, in order."""
        list_id = self._styles.inherited(paragraph, "numPr/numId")
        depth = int(self._styles.inherited(paragraph, "numPr/ilvl") or 0)
        if list_id not in self._lists or (level := self._level(list_id, depth)) is None:
            return "", 0
        counters = self._counters[value(self._lists[list_id], "abstractNumId")]
        override = self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")
        restart = None if override is None else value(override, "startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counters[depth] = int(restart)
        else:
            counters[depth] = counters[depth] + 1 if depth in counters else int(value(level, "start") or 1)
        for deeper in [each for each in counters if each > depth]:
            del counters[deeper]
        if value(level, "numFmt") == "bullet":
            return "-", depth

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            shown = self._level(list_id, at)
            if shown is None:
                return ""
            style = "decimal" if level.find(W + "isLgl") is not None else value(shown, "numFmt")
            return _written(counters.get(at, int(value(shown, "start") or 1)), style or "decimal")

        return re.sub(r"%(\d)", number, value(level, "lvlText") or "").strip(), depth

    def _level(self, list_id: str | None, depth: int) -> Any:
        own = self._lists[list_id]
        definition = self._definitions.get(value(own, "abstractNumId"))
        if definition is not None and (link := value(definition, "numStyleLink")):
            definition = next((each for each in self._definitions.values() if value(each, "styleLink") == link), None)
        found = (holder.find(f".//{W}lvl[@{W}ilvl='{depth}']") for holder in (own, definition) if holder is not None)
        return next((level for level in found if level is not None), None)


def _written(number: int, style: str) -> str:
    if style == "none":
        return ""
    if style.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for size, letters in _ROMAN:
            times, number = divmod(number, size)
            text += letters * times
    else:
        return f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text
