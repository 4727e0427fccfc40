"""A real Dask scheduler and real worker processes on loopback, started as the manual says."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.processes = {}
        file = self.folder / "scheduler.json"
        self._start("scheduler", {}, "scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), 120)
        self.address = json.loads(file.read_text())["address"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)

    def add_workers(self, *names, **env):
        """Each has a folder of its own, and its name as its key, by which a server can tell them apart."""
        for name in names:
            self._start(name, {"SYNTH_API_KEY": name, **env}, "worker", self.address, "--no-nanny", "--nthreads", 1)
        wait_until(lambda: all("Registered to" in self.log(name) for name in names), 120)

    def kill(self, name):
        if process := self.processes.pop(name, None):
            process.kill()
            process.wait()

    def log(self, name):
        return (self.folder / name / "log").read_text(encoding="utf-8", errors="replace")

    def _start(self, name, env, *args):
        (home := self.folder / name).mkdir()
        own = {key: value for key, value in os.environ.items() if not key.startswith(("SYNTH_", "OPENAI_"))}
        with (home / "log").open("wb") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, args), *LOOPBACK],
                cwd=home,
                env={**own, "DASK_TEMPORARY_DIRECTORY": str(home), **env},
                stdout=log,
                stderr=log,
            )


def caller(call):
    return call.headers["authorization"].removeprefix("Bearer ")
