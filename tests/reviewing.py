"""Datasets, git repos and a running review, for the tests of what comes after generation."""

import json
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from support import start, synth

from synth import Golden
from synth.dataset.files import load_goldens, save_goldens

FILE = "goldens.jsonl"


def make(path=FILE, count=4, **fields):
    goldens = [
        Golden(id=f"g{n}", input=f"Question {n}?", expected_output=f"Answer {n}.", **fields) for n in range(count)
    ]
    save_goldens(Path(path), goldens)
    return goldens


def held(path=FILE):
    return {golden.id: golden for golden in load_goldens(Path(path))}


def standings(path=FILE):
    return [golden.standing for golden in load_goldens(Path(path))]


def review(path=FILE, approve=(), reject=()):
    flags = [*(f"--approve={key}" for key in approve), *(f"--reject={key}" for key in reject)]
    assert synth("review", path, *flags).code == 0


def git(*args):
    return subprocess.run(["git", *map(str, args)], capture_output=True, check=True, encoding="utf-8").stdout


def as_a_git_user(monkeypatch, folder):
    (config := folder / "gitconfig").write_text(
        "[user]\nname = Zoë Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n", encoding="utf-8"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


class Review:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), process.stderr.read()
        self.origin, _, self.token = self.url.partition("/?token=")

    def request(self, path, body=None, headers=None):
        request = urllib.request.Request(self.origin + path, body and json.dumps(body).encode(), headers or {})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def call(self, name, expect=200, **body):
        status, text = self.request(f"/api/{name}", {"_": 0, **body}, {"X-Synth-Token": self.token})
        assert status == expect, text
        return json.loads(text) if status == 200 else text

    def judge(self, key, status, **body):
        return self.call("judge", versions={key: self.call("golden", id=key)["version"]}, status=status, **body)

    def edit(self, key, approve=True, **fields):
        golden = self.call("golden", id=key)
        return self.call("edit", **{**golden, **fields, "approve": approve})


@contextmanager
def reviewing(path=FILE, *args):
    with start("review", path, "--no-browser", *args) as process:
        try:
            yield Review(process)
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate()[1]
