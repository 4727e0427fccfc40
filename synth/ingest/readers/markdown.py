"""Markdown and MDX, as the text that a reader of the rendered page sees."""

import re

from markdown_it import MarkdownIt

from synth.ingest.builder import Builder
from synth.ingest.readers.html import NEVER_SHOWN, read_fragment
from synth.ingest.readers.text import decode

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n((?:(?:#.*)?\n)*[\w\"'-][\w \"'.-]*[:=](?s:.*?)\n)(?:\1|\.\.\.)[ \t]*$", re.M
)
_TITLE = re.compile(r"^title\s*[:=]\s*[\"']?(.+?)[\"']?\s*$", re.M | re.I)
_TEMPLATE_TAG = r"\{%[^{}]{0,500}%\}|\{\{[<%][^{}]{0,500}[>%]\}\}"
_TEMPLATED_LINK = rf"(?<=\]\()\s*(?:{_TEMPLATE_TAG}|\{{\{{[^{{}}]{{0,200}}\}}\}})[^)\n]{{0,200}}(?=\))"
_MDX = (
    r"^(?:import\s.*\bfrom\s+[\"'].*|import\s+[\"'].*|export\s+(?:const|default|function)\b.*(?:\n.+)*)"
    r"|\{/\*(?s:.{0,2000}?)\*/\}"
)
_CODE = r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`"
_SITE_SYNTAX = re.compile(
    rf"(?P<code>{_CODE})|{_TEMPLATED_LINK}|(?P<tag>{_TEMPLATE_TAG})|{_MDX}|^:::.*| \{{#[\w-]+\}}$", re.M
)
_OPENING_TAG = re.compile(r"<(\w+)>")
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(data: bytes, out: Builder) -> None:
    # A pasted no-break space would undo the markup around it.
    text = decode(data).replace("\u00a0", " ").replace("\0", "")
    if front_matter := _FRONT_MATTER.match(text):
        title = _TITLE.search(front_matter[2])
        out.title = title[1] if title else None
        text = text[front_matter.end() :]
    markup = _PARSER.render(_SITE_SYNTAX.sub(_what_readers_see, text))
    # A word in angle brackets, as in <title>.md, would open an element that swallows the rest of the page.
    for tag in set(_OPENING_TAG.findall(markup)):
        if tag.lower() in NEVER_SHOWN | {"plaintext", "xmp"} and f"</{tag}" not in markup:
            markup = markup.replace(f"<{tag}>", f"&lt;{tag}>")
    read_fragment(markup, out)


def _what_readers_see(match: re.Match[str]) -> str:
    """Code stays. A site generator's syntax goes, except the name that a tag prints inside a sentence."""
    if match["code"]:
        return match["code"]
    start = match.string.rfind("\n", 0, match.start()) + 1
    stands_alone = match.string[start : match.end() + 80].partition("\n")[0].strip() == match[0]
    name = re.fullmatch(r"\{%\s*\w+\s+[\"']([^\"'/]+)[\"']\s*%\}", match["tag"] or "")
    return name[1] if name and not stands_alone else ""
