import os
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from standin import StandIn
from support import ROOT, write_manuals

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
DEVELOPERS_OWN = ("SYNTH_", "OPENAI_", "AZURE_", "ANTHROPIC_", "FORCE_COLOR", "PYTEST_ADDOPTS")

# A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def clean_room(tmp_path, monkeypatch):
    """An empty working folder, and none of the developer's keys or settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(DEVELOPERS_OWN) and name != "SYNTH_MODELS_DIR":
            monkeypatch.delenv(name)


@pytest.fixture
def standin():
    server = StandIn()
    yield server
    server.close()


@pytest.fixture
def docs(tmp_path):
    return write_manuals(tmp_path / "docs")


@pytest.fixture
def meter():
    command = [sys.executable, ROOT / "benchmarks" / "tools" / "meter.py", "--max-seconds", "300"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.kill()
