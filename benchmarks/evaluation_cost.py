"""Calls, tokens and time for five RAG metrics, against a stand-in that counts. Usage: evaluation_cost.py DOCS [N]"""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import synth_eval as se
from generation_cost import CONDITIONS, METER
from measure import run_synth
from synth_eval.catalog import find

FIVE = ["answer_relevancy", "faithfulness", "contextual_precision", "contextual_recall", "contextual_relevancy"]


@contextmanager
def meter(flags: list[str]) -> Iterator[str]:
    with subprocess.Popen([sys.executable, METER, *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def by_command(file: Path, judge: str) -> str:
    run = run_synth("eval", file, "--judge", judge, "--json", *(f"--metric={name}" for name in FIVE))
    return f"{json.loads(run.output)['summary']['passed']} passed, {run.seconds:.1f} s, {run.peak_mib:.0f} MiB"


def by_python(file: Path, judge: str) -> str:
    started = time.perf_counter()
    cases = [se.LLMTestCase(**json.loads(line)) for line in file.read_bytes().splitlines()]
    quiet = se.DisplayConfig(show_indicator=False, print_results=False)
    result = se.evaluate(cases, [find(name)(model=judge) for name in FIVE], display_config=quiet)
    return f"{result.summary.passed} passed, {time.perf_counter() - started:.1f} s"


def main(docs: str, count: str = "100") -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cases.jsonl"
        file.write_bytes(subprocess.check_output([sys.executable, METER.with_name("rag_cases.py"), docs, count]))
        for name, flags in CONDITIONS.items():
            for interface in (by_command, by_python):
                with meter(flags) as url:
                    outcome = interface(file, f"meter@{url}")
                    with urllib.request.urlopen(f"{url}/stats") as reply:
                        stats = json.load(reply)
                calls, prompt, completion = (
                    stats[key] / int(count) for key in ("chat_calls", "prompt_tokens", "completion_tokens")
                )
                print(
                    f"{name}, {interface.__name__}: {calls:.2f} calls and "
                    f"{prompt + completion:,.0f} tokens ({completion:,.0f} written) a case; {outcome}"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
