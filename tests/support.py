"""Run the real command, and make documents for it."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE_DOCS = ROOT / "sample_docs"
COMMAND = [sys.executable, "-m", "synth"]
DIRECT = ("--evolutions", "direct")


def public_data(name):
    """Public data sets are not in the repository; `TEST_DATA` names their folder."""
    path = Path(os.environ.get("TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"needs {name} in TEST_DATA")
    return path


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    def assert_error(self, code, *phrases):
        errors = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        assert (self.code, len(errors)) == (code, 1), self.err
        assert self.err.endswith(errors[0] + "\n")
        assert all(phrase in errors[0] for phrase in phrases), errors[0]


def synth(*args, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, args)], capture_output=True, env={**os.environ, **(env or {})}, timeout=600, **options
    )
    result = Result(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
    assert "Traceback" not in result.err, result.err
    return result


def start(*args, env=None):
    return subprocess.Popen(
        [*COMMAND, *map(str, args)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
    )


def generate(standin, path, count, *args, **options):
    return synth("generate", path, "-n", count, "--model", standin.model, "--json", *args, **options)


def offer(standin, *questions):
    """Draft these questions first, then go on as usual."""
    waiting, usual = list(questions), standin.draft
    standin.draft = lambda item: {**usual(item), **({"question": waiting.pop(0)} if waiting else {})}


def rejected():
    return synth("rejected", "goldens.jsonl", "--json").lines


def write_rows(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def ingest(*args, **options):
    return {entry["source"]: entry for entry in synth("ingest", *args, "--json", **options).lines}


def text_of(name, content=None):
    """What the command reads from one file."""
    if content is not None:
        write(name, content)
    (entry,) = ingest(name).values()
    return entry["text"]


def saved(path="goldens.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def made_up_name(number):
    syllables = ["ka", "lo", "mi", "ne", "ru", "sa", "to", "vi", "ze", "bo"]
    return "".join(syllables[int(digit)] for digit in f"{number:03}"[::-1]).title()


def write_manuals(folder, files=4, sections=8):
    """Each machine is named in two files, so that chunks link across them."""
    for file in range(files):
        lines = []
        for section in range(sections):
            number = file * sections + section
            own, linked = made_up_name(number), made_up_name((number + sections) % (files * sections))
            lines += [
                f"## The {own} pump",
                f"The {own} pump is inspected by the yard crew every {number + 11} days. "
                f"If the {own} seal leaks, the fitter must borrow a gasket from the {linked} pump. "
                f"Spare {own} filters cost ${number + 120} at the harbour shop.",
            ]
        write(folder / f"manual-{file}.md", "\n\n".join(lines))
    return folder
