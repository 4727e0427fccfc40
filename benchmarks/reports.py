"""What the idle pytest plugin adds to a suite, and how the page copes with 10,000 rows."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from synth_eval import pytest_plugin
from synth_eval.reports import write_reports

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "evaluator"))
from example_run import example_run

PAIRS = 15
ROWS = 10_000
SEARCH = """() => {
  const box = document.querySelector("[name=search]"), start = performance.now();
  box.value += "w";
  box.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def idle_plugin(folder):
    (folder / "test_other.py").write_text("def test_other(): pass")
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def seconds(*plugins):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "pytest", *plugins], cwd=folder, env=alone, capture_output=True, check=True
        )
        return time.perf_counter() - start

    pairs = [(seconds(), seconds("-p", pytest_plugin.__name__)) for _ in range(PAIRS)]
    added = statistics.median(second - first for first, second in pairs)
    print(f"Idle plugin: {1000 * added:+.0f} ms on {1000 * statistics.median(first for first, _ in pairs):.0f} ms")


def large_page(folder):
    run, file = example_run(ROWS), folder / "report.html"
    start = time.perf_counter()
    write_reports(run, {"html": file}, lambda _: None)
    print(f"Page of {ROWS:,} rows: {file.stat().st_size / 1e6:.1f} MB, written in {time.perf_counter() - start:.1f} s")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(file.as_uri())
        page.wait_for_selector(".row")
        print(f"Opens in {time.perf_counter() - start:.1f} s")
        print(f"A search takes {page.evaluate(SEARCH):.0f} ms at its first key, then {page.evaluate(SEARCH):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        idle_plugin(Path(folder))
        large_page(Path(folder))
