"""Evaluate rag_app.py as it is, again, and with its retriever broken, and compare the runs.

Usage: rag_regression.py GOLDENS DOCS MODEL [OPTIONS OF synth eval]

MODEL answers, once for each golden and run. The default metrics need no judge; to add one, give --metric and --judge.
It exits with 0 if only the broken run is a regression, and retrieval is blamed.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from rag_app import Rag, server_for

PLAN = """
[app]
name = "http://127.0.0.1:%d"
timeout = 900
request = { question = "{{input}}" }
reply = { actual_output = "answer", retrieval_context = "sources.*.text" }
"""
METRICS = ["--metric", "evidence_recall", "--metric", "answer_precision:method=lexical,threshold=0.5"]


def main(goldens: str, docs: str, model: str, *options: str) -> int:
    rag = Rag(Path(docs), model)
    with tempfile.TemporaryDirectory() as folder, server_for(rag) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Path(folder, "plan.toml").write_text(PLAN % server.server_port)

        def synth(*args: object) -> bytes:
            done = subprocess.run([sys.executable, "-m", "synth", *map(str, args)], cwd=folder, stdout=subprocess.PIPE)
            if done.returncode not in (0, 1):
                raise SystemExit(f"synth {args[0]} exited with {done.returncode}")
            return done.stdout

        flags = ["--plan", "plan.toml", "--concurrency", 1, *options, *METRICS * ("--metric" not in "".join(options))]
        for name in ("good", "unchanged", "broken"):
            rag.broken, started = name == "broken", time.perf_counter()
            shown = synth("eval", Path(goldens).resolve(), *flags, "-o", f"{name}.json").decode()
            print(f"== {name}, {time.perf_counter() - started:.0f} s\n{shown}", flush=True)
        server.shutdown()
        found = []
        for name in ("unchanged", "broken"):
            print(f"== good against {name}\n{synth('compare', 'good.json', f'{name}.json').decode()}")
            found.append(json.loads(synth("compare", "good.json", f"{name}.json", "--json")))
    unchanged, broken = found
    return int(
        unchanged["verdict"] == "regression" or (broken["verdict"], broken["blame"]) != ("regression", "retrieval")
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
