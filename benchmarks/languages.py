"""Five goldens from each folder, which is named for its language. Usage: languages.py CORPUS/de CORPUS/zh ..."""

import json
import sys
import tempfile
from pathlib import Path

import py3langid
from auditing import read_rows
from measure import run_synth


def main(*folders: str) -> None:
    for docs in (Path(folder).resolve() for folder in folders):
        with tempfile.TemporaryDirectory() as scratch:
            dataset = Path(scratch) / "goldens.jsonl"
            summary = json.loads(
                run_synth("generate", docs, "-n", 5, "-o", dataset, "--model", "local", "--json").output
            )
            goldens = read_rows(str(dataset)) if dataset.exists() else []
        for golden in goldens:
            text = f"{golden['input']} {golden['expected_output']}"
            print(
                f"  [{py3langid.classify(text)[0]}] {text} | {' '.join(each['quote'] for each in golden['evidence'])}"
            )
        print(f"{docs.name}: {len(goldens)} accepted, rejected {summary['rejected']}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
