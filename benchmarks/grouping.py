"""How often a passage's true partner is among its top three links. Usage: grouping.py MULTIHOP_JSONL

Each row has two `passages` that belong together, and `distractors`.
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import run_synth


def found_partners(pairs: list[list[str]], others: list[str]) -> list[bool]:
    texts = {f"{number}/{side}": text for number, pair in enumerate(pairs) for side, text in enumerate(pair)}
    texts |= {f"other {number}": text for number, text in enumerate(others)}
    with tempfile.TemporaryDirectory() as folder:
        pool = Path(folder) / "pool.json"
        pool.write_text(json.dumps([{"id": key, "text": text} for key, text in texts.items()]))
        entries = map(json.loads, run_synth("ingest", "--chunks", pool, "--json").output.splitlines())
    links = {entry["source"]: [link["source"] for link in entry["chunks"][0]["links"]] for entry in entries}
    return [f"{number}/{1 - side}" in links[f"{number}/{side}"] for number in range(len(pairs)) for side in (0, 1)]


def main(path: str) -> None:
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    pairs = [row["passages"] for row in rows]
    found = found_partners(pairs, [])
    half = len(found) // 2
    print(
        f"{len(found)} passages: {sum(found) / len(found):.1%} "
        f"(first half {sum(found[:half]) / half:.0%}, second {sum(found[half:]) / half:.0%})"
    )
    found = found_partners(pairs, [text for row in rows for text in row["distractors"]])
    print(f"With the distractors pooled too: {sum(found) / len(found):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
