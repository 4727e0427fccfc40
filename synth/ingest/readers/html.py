"""HTML: the content, without the page furniture around it."""

import re
from collections.abc import Iterator

import lxml.html
from lxml.html import HtmlElement

from synth.ingest.builder import Builder, one_line
from synth.ingest.readers.text import decode

NEVER_SHOWN = frozenset(
    "script style noscript template head title svg canvas iframe object select textarea del s rt rp".split()
)
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary "
    "table tbody td tfoot th thead tr ul".split()
)
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu")
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|footer|masthead|cookies?|consent|toc|pagination|"
    r"skip-link|share|advert|ads|editsection|headerlink|hash-link|sr-only|visually-hidden)(?:$|[\s_-])",
    re.I,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FOLDED_NAME = re.compile(r"accordion|collaps|answer|faq|tab-?(?:pane|content)", re.I)
_WIDEST_SPAN = 100


def read(data: bytes, out: Builder) -> None:
    page = _parse(decode(data))
    out.title = page.findtext("head/title")
    _drop_unseen(page)
    content = _content(page)
    size = _size(content)
    for element in list(content.iterdescendants()):
        if _is_furniture(element, size):
            element.drop_tree()
    _Walker(out).walk(content)


def read_fragment(markup: str, out: Builder) -> None:
    """HTML that is all content, as other formats render to."""
    page = _parse(markup)
    _drop_unseen(page)
    _Walker(out).walk(page)


def _parse(markup: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser refuses a page with no element.
    return lxml.html.document_fromstring(f"{markup}<p></p>".encode(errors="replace"), parser=parser)


def _drop_unseen(page: HtmlElement) -> None:
    """Hidden elements go, but for those that a reader can unfold, such as an FAQ's answers."""
    unfoldable = {name for names in page.xpath("//@aria-controls") for name in names.split()}
    for element in list(page.iterdescendants()):
        hidden = element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", ""))
        unfolds = (
            element.get("id") in unfoldable
            or element.get("role") in ("tabpanel", "region")
            or element.get("hidden") == "until-found"
            or _FOLDED_NAME.search(element.get("class", ""))
        )
        if element.tag in NEVER_SHOWN or (hidden and not unfolds and element.tag != "body"):
            element.drop_tree()


def _size(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _content(page: HtmlElement) -> HtmlElement:
    marked: list[HtmlElement] = page.xpath("//main | //*[@role='main']")
    return max(marked, key=_size) if any(map(_size, marked)) else page


def _is_furniture(element: HtmlElement, content_size: int) -> bool:
    if element.tag == "nav" or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.tag == "button":  # but for the question of an FAQ that folds out
        return element.get("aria-expanded") is None and not _inside(element, "p", "li", "td", "h2", "h3", "h4")
    if element.tag in ("header", "footer", "aside"):
        marked = not _inside(element, "article", "section", "main") and element.find(".//h1") is None
    else:
        # Headings and sections take their ids from their words, as in id="cookies".
        named_by_words = element.tag == "section" or re.fullmatch(r"h\d", str(element.tag))
        names = element.get("class", "") + ("" if named_by_words else " " + element.get("id", ""))
        marked = bool(_FURNITURE_NAME.search(names)) and not _inside(element, "pre", "code")
    # A wrapper called "with-sidebar" holds the content too.
    return marked and _size(element) < content_size / 2


def _inside(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


class _Walker:
    def __init__(self, out: Builder) -> None:
        self.out = out
        self.pending: list[str] = []
        self.marker: str | None = None
        self.depth = -1
        self.linked = 0

    def walk(self, root: HtmlElement) -> None:
        self._children(root)
        self._flush()

    def _children(self, element: HtmlElement) -> None:
        self._text(element.text)
        number = _number(element, "start", 1)
        for child in element:
            if child.tag == "li":
                self._flush()
                self.marker = f"{number}." if element.tag == "ol" else "-"
                number += 1
            self._element(child)
            self._text(child.tail)

    def _element(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag not in _BLOCKS:
            self.pending.append(_opening(element))
            self._children(element)
            if tag == "a" and element.get("href"):
                self.linked += _size(element)
            return
        self._flush()
        if re.fullmatch(r"h[1-6]", str(tag)):
            self.out.heading(_heading_text(element), int(str(tag)[1]))
        elif tag == "pre":
            self.out.code("".join(_pieces(element, "")))
        elif tag == "table" and not _is_layout(element):
            self.out.paragraph(" ".join(map(_flat, element.findall("caption"))))
            self.out.table(_grid(element))
        else:
            nested = tag in ("ul", "ol")
            self.depth += nested
            self._children(element)
            self._flush()
            self.depth -= nested

    def _text(self, text: str | None) -> None:
        self.pending.append((text or "").replace("\n", " "))

    def _flush(self) -> None:
        text, self.pending = "".join(self.pending), []
        if self.marker and text.strip():
            self.out.item(text, self.marker, max(self.depth, 0))
            self.marker = None
        else:
            self.out.paragraph(text)
        if self.linked >= 0.9 * len("".join(text.split())) and one_line(text):
            self.out.mark_as_link()
        self.linked = 0


def _opening(element: HtmlElement) -> str:
    """Without a mark, 10<sup>2</sup> would read as 102."""
    if element.tag == "sup" and element.text_content().strip().lstrip("-−").isdigit():
        return "^"
    return "\n" if element.tag == "br" else ""


def _pieces(element: HtmlElement, between_blocks: str) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        gap = between_blocks if child.tag in _BLOCKS else ""
        yield from (gap, _opening(child), *_pieces(child, between_blocks), gap, child.tail or "")


def _flat(element: HtmlElement) -> str:
    return "".join(_pieces(element, " "))


def _heading_text(heading: HtmlElement) -> str:
    for link in heading.findall(".//a"):
        if link.text_content().strip() in ("#", "¶", "§"):  # a link to the heading itself
            link.drop_tree()
    return _flat(heading)


def _is_layout(table: HtmlElement) -> bool:
    return table.get("role") == "presentation" or bool(table.xpath(".//h1 | .//h2 | .//table//table | .//pre"))


def _grid(table: HtmlElement) -> Iterator[list[str]]:
    """A cell that spans rows or columns is repeated in each, so that every row reads alone."""
    from_above: dict[int, tuple[str, int]] = {}
    for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr"):
        cells = dict(from_above)
        column = 0
        for cell in row.iterchildren("td", "th"):
            for _ in range(min(_number(cell, "colspan", 1), _WIDEST_SPAN)):
                while column in cells:
                    column += 1
                cells[column] = (_flat(cell), _number(cell, "rowspan", 1))
        from_above = {place: (text, rows - 1) for place, (text, rows) in cells.items() if rows > 1}
        yield [cells.get(place, ("", 0))[0] for place in range(max(cells, default=-1) + 1)]


def _number(element: HtmlElement, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) or default if value.isdecimal() and len(value) < 9 else default
