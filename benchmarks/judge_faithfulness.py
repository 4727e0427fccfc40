"""Faithfulness at threshold 1 against people's labels. Usage: judge_faithfulness.py FILE [FIRST] [COUNT] [JUDGE]

The embedded judge's weights were set on the first 200 rows, so FIRST defaults to the row after them. A row that is
errored or not applicable counts as wrong.
"""

import json
import sys
import time
from pathlib import Path
from statistics import fmean

import synth_eval as se


def main(file: str, first: str = "200", count: str = "100", judge: str = "local") -> None:
    rows = [json.loads(line) for line in Path(file).read_bytes().splitlines()][int(first) :][: int(count)]
    cases = [
        se.LLMTestCase(input=r["input"], actual_output=r["output"], retrieval_context=[r["context"]]) for r in rows
    ]
    started = time.perf_counter()
    result = se.evaluate(
        cases,
        [se.FaithfulnessMetric(threshold=1, model=judge)],
        cache_config=se.CacheConfig(use_cache=True),
        display_config=se.DisplayConfig(print_results=False),
    )
    judged = list(zip(rows, result.test_results, strict=True))
    for source in [*sorted({row["source"] for row in rows}), "all"]:
        chosen = [(row["faithful"], each.verdict) for row, each in judged if source in (row["source"], "all")]
        passed = fmean(verdict == "passed" for faithful, verdict in chosen if faithful)
        failed = fmean(verdict == "failed" for faithful, verdict in chosen if not faithful)
        print(
            f"{source}: {len(chosen)} rows, balanced accuracy {(passed + failed) / 2:.3f} "
            f"(faithful passed {passed:.2f}, unfaithful failed {failed:.2f})"
        )
    summary = result.summary
    print(
        f"{summary.errored} errored, {summary.not_applicable} not applicable; "
        f"{result.usage.brief()}, {time.perf_counter() - started:.0f} s"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
