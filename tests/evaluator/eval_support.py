"""Examples and helpers for the evaluator's tests."""

import json
import runpy

import synth_eval as se
from support import ROOT, synth, write

QUIET = se.DisplayConfig(show_indicator=False, print_results=False)
EXAMPLES = runpy.run_path(ROOT / "benchmarks" / "judge_examples.py")
PAIRS = {kind.key: (kind, *rest) for kind, *rest in EXAMPLES["PAIRS"]}
case, chat, call, calling, citing = (EXAMPLES[name] for name in ("case", "chat", "call", "calling", "citing"))


def run_eval(rows, *args, **options):
    write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return synth("eval", "rows.jsonl", *args, **options)
