"""A paragraph's properties, which may come from its style or from the styles that this is based on."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BODY_TEXT_LEVEL = "9"


def value(element: Any, path: str) -> str | None:
    found = element.find(W + path.replace("/", "/" + W))
    return None if found is None else found.get(W + "val")


class Styles:
    def __init__(self, elements: Iterable[Any]) -> None:
        self._by_id = {style.get(W + "styleId"): style for style in elements if style.tag == W + "style"}

    def _ancestry(self, paragraph: Any) -> Iterator[Any]:
        seen = set()
        name = value(paragraph, "pPr/pStyle")
        while name in self._by_id and name not in seen:
            seen.add(name)
            yield self._by_id[name]
            name = value(self._by_id[name], "basedOn")

    def inherited(self, paragraph: Any, path: str) -> str | None:
        found = (value(holder, f"pPr/{path}") for holder in (paragraph, *self._ancestry(paragraph)))
        return next((each for each in found if each is not None), None)

    def _name(self, paragraph: Any) -> str:
        """Built-in styles are stored under their English names in every language of Word."""
        return next(((value(style, "name") or "").lower() for style in self._ancestry(paragraph)), "")

    def heading_level(self, paragraph: Any) -> int | None:
        if named := re.fullmatch(r"title|heading (\d)", self._name(paragraph)):
            return int(named[1] or 0)
        outline = self.inherited(paragraph, "outlineLvl")
        return int(outline) + 1 if outline and outline != _BODY_TEXT_LEVEL else None

    def is_contents_entry(self, paragraph: Any) -> bool:
        return bool(re.fullmatch(r"toc (?:\d|heading)", self._name(paragraph)))
