"""CSV and TSV, with whichever separator the rows agree on."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from synth.ingest.builder import Builder, UnreadableError
from synth.ingest.readers.sheet import write_grid
from synth.ingest.readers.text import decode

# On a tie the earlier wins: a comma is also a decimal mark, and the others are seldom in values.
_SEPARATORS = "\t;|,"


def read(data: bytes, out: Builder) -> None:
    write_grid(rows(decode(data)), out)


def rows(text: str) -> list[list[str]]:
    text = re.sub(r"\A\s*```\w*\n(.*)\n```\s*\Z", r"\1", text, flags=re.S)  # as copied from a chat
    if declared := re.match(r'"?sep=(.)"?\n', text, re.I):  # Excel's own first line
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _agreement(text[:60_000], separator))
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    try:
        *found, last = reader
    except csv.Error as error:
        raise UnreadableError("corrupt", f"line {reader.line_num} cannot be read as CSV ({error})") from error
    if last != ["\0"]:  # an open quote has swallowed the rest of the file, and this mark with it
        raise UnreadableError("corrupt", f"a quote in row {len(found) + 1} is never closed")
    return found


def _agreement(sample: str, separator: str) -> int:
    """How many rows have the commonest width above one. csv.Sniffer fails on a title above the header."""
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    return max(Counter(len(row) for row in islice(reader, 200) if len(row) > 1).values(), default=0)
