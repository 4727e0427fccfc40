"""Run a real command in an empty folder, and measure it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

SYNTH = (sys.executable, "-m", "synth")


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: bytes
    cpu_seconds: float


def run_synth(*args: object) -> Run:
    return run([*SYNTH, *args])


def run(command: Sequence[object], env: Mapping[str, str] | None = None, errors: IO[bytes] | None = None) -> Run:
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / ".out").open("w+b") as out:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise SystemExit(f"{' '.join(process.args)} exited with {process.returncode}")
        out.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, out.read(), usage.ru_utime + usage.ru_stime)
