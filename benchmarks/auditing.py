"""Put rows to the real `synth audit`, with the embedded critic."""

import json
import tempfile
from pathlib import Path

from measure import run_synth


def read_rows(path: str) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def reasons_for(goldens: list[dict]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        dataset = Path(folder) / "rows.json"
        dataset.write_text(json.dumps(goldens))
        run = run_synth("audit", dataset, "--critic", "local", "--json")
    return [golden["reasons"] for golden in json.loads(run.output)["goldens"]]


def held_out(answerability: str) -> list[dict]:
    """The rows of the second half of the paragraphs. Thresholds were set on the first half."""
    rows = read_rows(answerability)
    paragraphs = list(dict.fromkeys(row["context"] for row in rows))
    return [row for text in paragraphs[len(paragraphs) // 2 :] for row in rows if row["context"] == text]
