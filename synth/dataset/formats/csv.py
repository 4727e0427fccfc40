"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from synth.ingest.readers.csv import rows
from synth.ingest.readers.text import decode

# Text that has such apostrophes of its own gets one more, so that taking one off is always right.
_FORMULA = r"(?='*\s*[=+\-@＝＋－＠])"
_NEEDS_GUARD, _GUARD = re.compile(_FORMULA), re.compile(f"'{_FORMULA}")


def looks_like_formula(cell: str) -> bool:
    return bool(_NEEDS_GUARD.match(cell))


def read(data: bytes) -> dict[str, list[list[str]]]:
    table = rows(decode(data)) if data else []
    return {"": [[cell[1:] if _GUARD.match(cell) else cell for cell in row] for row in table]}


def write(table: Iterable[Sequence[str]], encoding: str = "utf-8-sig") -> bytes:
    """Without the byte order mark, Excel takes UTF-8 for the local code page."""
    text = io.StringIO()
    # All in quotes, or a spreadsheet that splits at semicolons would start a cell inside the text.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        ["'" * looks_like_formula(cell) + cell for cell in row] for row in table
    )
    return text.getvalue().encode(encoding, errors="backslashreplace")
