"""Import time, and cases a second with no judge, through each interface. Usage: evaluation_speed.py [N]"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import synth_eval as se
from measure import run_synth
from synth_eval.cli.specs import metric_from

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}, "qty": {"type": "integer"}}}
SPECS = [
    "exact_match",
    r"regex_match:pattern=ORD-\d{4}",
    f"json_schema:schema={json.dumps(SCHEMA)}",
    "length_check:max_length=200",
    "contains:keywords=order|qty,mode=all",
]
IMPORTS = ["import synth_eval", "from synth_eval import FaithfulnessMetric, LLMTestCase, assert_test"]


def import_seconds(statement: str) -> float:
    program = f"import time; started = time.perf_counter(); {statement}; print(time.perf_counter() - started)"
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5))


def main(count: str = "20000") -> None:
    for statement in IMPORTS:
        print(f"{statement}: {import_seconds(statement):.3f} s")
    answers = (json.dumps({"order": f"ORD-{number:04}", "qty": number}) for number in range(int(count)))
    rows = [{"input": f"Order {n}?", "actual_output": text, "expected_output": text} for n, text in enumerate(answers)]
    cases = [se.LLMTestCase(**row) for row in rows]
    quiet = se.DisplayConfig(show_indicator=False, print_results=False)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rows.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        for spec in SPECS:
            metric = metric_from(spec)
            interfaces = {
                "measure": lambda metric=metric: [metric.measure(case) for case in cases],
                "evaluate": lambda metric=metric: se.evaluate(cases, [metric], display_config=quiet),
                "assert_test": lambda metric=metric: [se.assert_test(case, [metric]) for case in cases],
                "synth eval": lambda spec=spec: run_synth("eval", file, "--metric", spec, "--json"),
            }
            rates = []
            for name, work in interfaces.items():
                started = time.perf_counter()
                work()
                rates.append(f"{name} {len(cases) / (time.perf_counter() - started):,.0f}")
            print(f"{metric.key}, cases a second: {'; '.join(rates)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
