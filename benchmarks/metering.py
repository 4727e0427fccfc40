"""The stand-in server that counts, and the work that is put to it."""

import json
import subprocess
import sys
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

METER = Path(__file__).resolve().parent / "tools" / "meter.py"
PROVIDER_LATENCY = ("--latency", "0.5", "--per-token", "0.005", "--slots", "32")
FIVE = ["answer_relevancy", "faithfulness", "contextual_precision", "contextual_recall", "contextual_relevancy"]


@contextmanager
def meter(flags: Sequence[str], script: Path = METER) -> Iterator[str]:
    with subprocess.Popen([sys.executable, script, *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def counts(url: str) -> dict[str, int]:
    with urllib.request.urlopen(f"{url}/stats") as reply:
        return json.load(reply)


def write_cases(docs: Path, count: int, file: Path) -> Path:
    with file.open("wb") as out:
        subprocess.run([sys.executable, METER.with_name("rag_cases.py"), docs, str(count)], stdout=out, check=True)
    return file
