"""Read, chunk and group 1,000 and 10,000 documents of 10 kB. Usage: ingest_scale.py TEXT_FOLDER [.txt|.md]

The documents are the folder's paragraphs with one word in eight swapped for a made-up one, so that no two chunks are
alike and the vocabulary grows with the corpus, as a real one does.
"""

import random
import sys
import tempfile
from pathlib import Path

from measure import run_synth

DOCUMENT_BYTES = 10_000


def write_documents(folder: Path, paragraphs: list[list[str]], count: int, extension: str) -> None:
    rng = random.Random(0)
    for number in range(count):
        parts, size = [], 0
        while size < DOCUMENT_BYTES - 300:
            words = rng.choice(paragraphs).copy()
            for place in rng.sample(range(len(words)), len(words) // 8):
                words[place] = f"q{int(1e6 ** rng.random()):x}"
            parts.append(" ".join(words))
            size += len(parts[-1])
        path = folder / f"{number // 100}" / f"{number}{extension}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("\n\n".join(parts).encode())


def paragraphs_of(source: str) -> list[list[str]]:
    texts = (file.read_text(encoding="utf-8") for file in sorted(Path(source).rglob("*.txt")))
    return [line.split() for text in texts for line in text.splitlines() if len(line) > 200]


def main(source: str, extension: str = ".txt") -> None:
    paragraphs = paragraphs_of(source)
    seconds = []
    for count in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            write_documents(Path(folder), paragraphs, count, extension)
            size = sum(file.stat().st_size for file in Path(folder).rglob("*.*"))
            run = run_synth("ingest", folder, "--json")
        chunks, links = run.output.count(b'"screened"'), run.output.count(b'"similarity"')
        print(
            f"{count:,} documents, {size / 1e6:.0f} MB: {chunks:,} chunks, {links:,} links, "
            f"{run.seconds:.1f} s, {run.peak_mib:.0f} MiB"
        )
        seconds.append(run.seconds)
    print(f"Ten times the size takes {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main(*sys.argv[1:])
