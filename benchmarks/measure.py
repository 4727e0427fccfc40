"""Run the real command in an empty folder, and measure it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: bytes


def run_synth(*args: object) -> Run:
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / ".out").open("w+b") as out:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "synth", *map(str, args)], cwd=folder, stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise SystemExit(f"synth exited with {process.returncode}")
        out.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, out.read())
