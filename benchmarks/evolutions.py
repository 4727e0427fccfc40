"""How hard each kind of question is for BM25. Usage: evolutions.py DATASET.jsonl SEED DOCS...

It first makes DATASET hold five goldens of each evolution and fifteen direct ones, with the embedded model.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import bm25s
from auditing import read_rows
from measure import run_synth

WANTED = {
    **dict.fromkeys("comparative multi-context reasoning hypothetical concretizing constrained in-breadth".split(), 5),
    "direct": 15,
}


def fill(docs: list[Path], dataset: Path, seed: str) -> list[dict]:
    """A kind at a time, so that none hands its share to another."""
    for kind, wanted in WANTED.items():
        goldens = read_rows(str(dataset)) if dataset.exists() else []
        if (missing := wanted - sum(kind_of(golden) == kind for golden in goldens)) > 0:
            options = ("-n", len(goldens) + missing, "--evolutions", kind, "--seed", seed, "--model", "local")
            summary = json.loads(run_synth("generate", *docs, "-o", dataset, *options, "--json").output)
            print(f"{kind}: {summary['added']} accepted, rejected {summary['rejected']}", flush=True)
    return read_rows(str(dataset))


def kind_of(golden: dict) -> str:
    return (golden["evolutions"] or ["direct"])[0]


def main(dataset: str, seed: str, *folders: str) -> None:
    docs = [Path(folder).resolve() for folder in folders]
    goldens = fill(docs, Path(dataset).resolve(), seed)
    files = map(json.loads, run_synth("ingest", *docs, "--json").output.splitlines())
    chunks = [file["text"][chunk["start"] : chunk["end"]] for file in files for chunk in file.get("chunks", [])]
    index = bm25s.BM25()
    index.index(bm25s.tokenize(chunks, show_progress=False), show_progress=False)
    questions = bm25s.tokenize([golden["input"] for golden in goldens], show_progress=False)
    recalls = defaultdict(list)
    for golden, (first,) in zip(goldens, index.retrieve(questions, k=1, show_progress=False).documents, strict=True):
        recall = any(text.endswith(chunks[first]) for text in golden["context"]) / len(golden["context"])
        for group in [kind_of(golden), *["all evolved"] * bool(golden["evolutions"])]:
            recalls[group].append(recall)
    for group, values in recalls.items():
        hits = fmean(map(bool, values))
        print(f"{group}: {len(values)} goldens, recall at 1 {fmean(values):.0%}, first chunk is relevant {hits:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
