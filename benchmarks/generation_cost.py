"""Calls, tokens and time for each golden, against a stand-in that counts. Usage: generation_cost.py DOCS [N]"""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path

from measure import run_synth

METER = Path(__file__).parent / "tools" / "meter.py"
CONDITIONS = {"no latency": [], "provider latency": ["--latency", "0.5", "--per-token", "0.005", "--slots", "32"]}


def main(docs: str, count: str = "96") -> None:
    for name, flags in CONDITIONS.items():
        with subprocess.Popen([sys.executable, METER, *flags], stdout=subprocess.PIPE, text=True) as meter:
            try:
                assert meter.stdout
                url = meter.stdout.readline().strip()
                run = run_synth("generate", Path(docs).resolve(), "-n", count, "--model", f"meter@{url}", "--json")
                with urllib.request.urlopen(f"{url}/stats") as reply:
                    stats = json.load(reply)
            finally:
                meter.kill()
        summary = json.loads(run.output)
        goldens, tokens = summary["written"], stats["prompt_tokens"] + stats["completion_tokens"]
        print(
            f"{name}: {goldens} goldens, {stats['chat_calls'] / goldens:.2f} calls and "
            f"{tokens / goldens:,.0f} tokens each, "
            f"{run.seconds:.1f} s, {run.peak_mib:.0f} MiB; rejected {summary['rejected']}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
