"""A run too large to hold whole gives what a small one gives."""

from pathlib import Path

from support import synth, write_rows
from synth_eval.running.shard import MOST_CASES_HELD_WHOLE


def test_findings_that_were_put_aside_reach_the_run_file_and_the_page():
    rows = [
        {
            "input": f"Pier {n}?",
            "actual_output": "At nine.",
            "evidence": [{"source": "piers.md", "quote": f"Pier {n} opens at 9 am."}],
            "retrieval_context": [f"Pier {n - n % 2} opens at 9 am."],
        }
        for n in range(MOST_CASES_HELD_WHOLE + 1)
    ]
    flags = ("--metric", "evidence_recall", "--json")
    large = synth("eval", write_rows("large.jsonl", rows), *flags, "--html", "run.html").json["rows"]
    small = synth("eval", write_rows("small.jsonl", rows[-4:]), *flags).json["rows"]
    assert large[-4:] == small
    assert all(row["metrics"][0]["findings"] for row in large)
    assert Path("run.html").stat().st_size
