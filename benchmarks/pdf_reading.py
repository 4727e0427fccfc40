"""Pages a second on one core, and files read rightly, beside plain pypdf. Usage: pdf_reading.py FOLDER

If the folder has an expected.json, it gives the phrases that each file must and must not yield.
"""

import io
import json
import sys
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path

import pypdf

from synth.ingest.readers import parse
from synth.model.document import Document

READERS: dict[str, Callable[[bytes], str]] = {
    "synth": lambda data: getattr(parse("pdf", data, ""), "text", ""),
    "pypdf": lambda data: "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages),
    "pypdf, layout mode": lambda data: "\n".join(
        page.extract_text(extraction_mode="layout") for page in pypdf.PdfReader(io.BytesIO(data)).pages
    ),
}


def is_right(text: str, expected: dict[str, list[str]]) -> bool:
    def count(phrase: str) -> int:
        whole, part = (" ".join(unicodedata.normalize("NFKC", each).split()) for each in (text, phrase))
        return whole.count(part)

    return all(map(count, expected["must_contain"])) and not any(map(count, expected["must_not_contain"]))


def main(folder: str) -> None:
    key = Path(folder) / "expected.json"
    expected = json.loads(key.read_bytes()) if key.exists() else {}
    files = {file.name: file.read_bytes() for file in sorted(Path(folder).glob("*.pdf"))}
    files = {name: data for name, data in files.items() if isinstance(parse("pdf", data, name), Document)}
    pages = sum(len(pypdf.PdfReader(io.BytesIO(data)).pages) for data in files.values())
    for label, read in READERS.items():
        started = time.perf_counter()
        texts = {name: read(data) for name, data in files.items()}
        speed = pages / (time.perf_counter() - started)
        wrong = [name for name, text in texts.items() if name in expected and not is_right(text, expected[name])]
        print(
            f"{label}: {speed:.0f} pages a second over {pages} pages"
            + (f"; misread {wrong} of {len(files)}" if expected else "")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
