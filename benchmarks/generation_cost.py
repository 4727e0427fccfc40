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
                command = ("generate", Path(docs).resolve(), "-n", count, "--model", f"meter@{url}", "--json")
                estimate = json.loads(run_synth(*command, "--dry-run").output)["estimate"]
                run = run_synth(*command)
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
        errors = {
            name: estimate[name] / summary["usage"][name] - 1
            for name in ("calls", "prompt_tokens", "completion_tokens")
        }
        print("  the dry run is off by", ", ".join(f"{error:+.0%} in {name}" for name, error in errors.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
