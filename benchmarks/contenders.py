"""One tool doing one job with its default settings, against a meter of its own."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from measure import SYNTH, run
from metering import FIVE, METER, counts, meter

OVERHEAD = Path(__file__).resolve().with_name("peer_overhead.py")
NO_TELEMETRY = {"DEEPEVAL_TELEMETRY_OPT_OUT": "YES", "RAGAS_DO_NOT_TRACK": "true", "ANONYMIZED_TELEMETRY": "False"}
# The caller's own keys and settings reach no run, and every tool gets to keep its bytecode.
WITHHELD = ("SYNTH_", "OPENAI_", "DEEPEVAL_", "CONFIDENT_", "LANGCHAIN_", "LANGSMITH_", "PYTHONDONTWRITEBYTECODE")


class Work(NamedTuple):
    job: str
    """generate or evaluate"""
    source: Path
    count: int
    seed: int = 0
    """Of Synth's plan."""


class Trial(NamedTuple):
    done: int
    calls: int
    tokens: int
    repeated_calls: int
    seconds: float
    cpu_seconds: float
    peak_mib: float
    lost: dict[str, float]
    """Seconds of mere overhead, by cause."""


@dataclass
class Contender:
    name: str = "Synth"
    python: Path | None = None
    """A peer's interpreter."""
    env: dict[str, str] = field(default_factory=dict)

    def trial(self, work: Work, flags: Sequence[str] = (), script: Path = METER) -> Trial:
        env = {name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)}
        with meter(flags, script) as url, tempfile.TemporaryFile() as errors:
            env |= NO_TELEMETRY | self.env | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy"}
            done = 0
            try:
                result = run(self._command(work), env, errors)
                done, lost = self._read(work, result.output)
            finally:
                if not done:
                    errors.seek(0)
                    print(errors.read()[-3000:].decode(errors="replace"), file=sys.stderr)
            if not done:
                raise SystemExit(f"{self.name} failed to {work.job}.")
            used = counts(url)
        tokens = used["prompt_tokens"] + used["completion_tokens"]
        cost = (used["chat_calls"], tokens, used["duplicate_requests"])
        return Trial(done, *cost, result.seconds, result.cpu_seconds, result.peak_mib, lost)

    def _command(self, work: Work) -> list[object]:
        generates = work.job == "generate"
        if self.python:
            driver = METER.with_name(f"peer_{self.name.lower()}.py")
            return [self.python, OVERHEAD, driver, work.job, work.source, *[work.count] * generates]
        if generates:
            return [*SYNTH, "generate", work.source, "-n", work.count, "--seed", work.seed, "--json"]
        return [*SYNTH, "eval", work.source, "--json", *(f"--metric={name}" for name in FIVE)]

    def _read(self, work: Work, output: bytes) -> tuple[int, dict[str, float]]:
        if self.python:
            report, lost = map(json.loads, output.splitlines()[-2:])
            return report["got"], lost
        report = json.loads(output)
        if work.job == "generate":
            return report["written"], {}
        return sum(row["verdict"] != "errored" for row in report["rows"]), {}
