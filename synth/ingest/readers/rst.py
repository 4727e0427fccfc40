"""reStructuredText, through docutils. Nothing that a directive names is fetched or included."""

import re

from docutils.core import publish_parts

from synth.ingest.builder import Builder
from synth.ingest.readers.html import read_fragment
from synth.ingest.readers.text import decode

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "strip_comments": True,
    "embed_stylesheet": False,
    "line_length_limit": 10**9,
    "math_output": "LaTeX",
}
# docutils drops a directive that it does not know, with all the text under it; Sphinx adds many.
_NO_PROSE = (
    "toctree|index|image|include|literalinclude|raw|contents|meta|"
    "highlight|role|default-role|sectnum|currentmodule|auto\\w+"
)
_UNDERSTOOD = (
    f"{_NO_PROSE}|code|math|figure|table|list-table|csv-table|"
    f"note|warning|tip|hint|important|caution|attention|admonition"
)
_CODE = re.compile(r"^( *)\.\. (?:code-block|sourcecode|code|doctest|testcode)::.*(?:\n +:[\w-]+:.*)*", re.M)
_OTHER = re.compile(rf"^( *)\.\. (?!(?:{_UNDERSTOOD})::)([\w:-]+)::(.*)(?:\n +:[\w-]+:.*)*", re.M)
_ROLE = re.compile(r"(?<!\w):(?!math:|su[bp]:)[\w:-]+:`[~!]?([^`<]+?)(?:\s*<[^`>]*>)?`")


def read(data: bytes, out: Builder) -> None:
    source = _ROLE.sub(r"``\1``", _CODE.sub(r"\1.. code::", decode(data)))
    source = _OTHER.sub(_as_paragraph, source)
    read_fragment(publish_parts(source, writer="html5", settings_overrides=_SETTINGS)["body"], out)


def _as_paragraph(directive: re.Match[str]) -> str:
    """Its name and argument as a line of text; what is indented under it then reads as a quotation."""
    indent, name, argument = directive.groups()
    return f"{indent}{name}: {argument.strip()}\n"
