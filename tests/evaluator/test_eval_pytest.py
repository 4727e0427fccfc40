"""`synth test run` and the plugin, around real suites."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scripted_judge import material
from standin import failure
from support import Result, synth, write
from test_eval_embedded import Margins

THAI = "การรับประกันนานเท่าใด"
HEAD = """
import os, pytest
from synth_eval import *

def check(output):
    assert_test(LLMTestCase(input="Q", actual_output=output, expected_output="yes"), [ExactMatchMetric()])

def judged(question, **options):
    assert_test(LLMTestCase(input=question, actual_output="An answer."), [AnswerRelevancyMetric(**options)])
"""
MIXED = """
def test_passed(): check("yes")
def test_errored(): check(None)
def test_failed(): check("no")
def test_crashed(): raise KeyError("the application broke")
def test_plain(): pass
@pytest.mark.xfail
def test_known(): check("no")
"""


@pytest.fixture(autouse=True)
def only_our_plugins(monkeypatch):
    """Quicker, and as if the entry point were not installed."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "xdist.plugin")
    monkeypatch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)


def suite(tests, name="test_suite.py"):
    write(name, HEAD + tests)


def run(*args, **options):
    result = synth("test", "run", "-o", "run.json", *args, **options)
    return result, json.loads(Path("run.json").read_bytes())


def verdicts(saved):
    return [(row["id"].rpartition("::test_")[2], row["verdict"]) for row in saved["rows"]]


@pytest.mark.parametrize(
    ("chosen", "flags", "code", "reason"),
    [
        ("passed or known", ["-d", "all"], 0, "No case failed."),
        ("passed or failed", ["-i", "-d", "passing"], 1, "1 of 2 cases failed."),
        ("passed or errored", [], 1, "1 of 2 results errored."),
        ("passed or errored", ["-i"], 0, "No case failed."),
        ("passed or errored", ["-s"], 0, "No case failed."),
        ("plain", ["-i"], 1, "Nothing was scored."),
        ("absent", ["-i"], 1, "Nothing was scored."),
        ("passed or failed", ["--min-pass-rate", "0.5"], 0, "The pass rate is high enough."),
        ("passed or crashed", ["-i", "--min-pass-rate", "0"], 1, "1 test failed outside assert_test."),
        ("not errored", ["-x", "--min-pass-rate", "0"], 1, "pytest stopped early."),
    ],
)
def test_r4_only_a_run_that_checked_something_and_hid_nothing_is_green(chosen, flags, code, reason):
    suite(MIXED)
    result, saved = run(f"-k{chosen}", *flags, "--junit", "junit.xml")
    assert (result.code, saved["summary"]["gate_reason"]) == (code, reason)
    assert result.out.endswith(f"{'Failed' if code else 'Passed'}. {reason}\n")
    assert ("errored test_suite.py::test_errored" in result.out) == (chosen == "passed or errored" and flags != ["-s"])
    assert not Path(".synth").exists()
    totals = ElementTree.parse("junit.xml").getroot().attrib
    assert not code or int(totals["failures"]) + int(totals["errors"])


def test_r7_workers_share_a_cache_and_give_the_report_of_a_serial_run(judge):
    judge.answer = lambda options, prompt: options[THAI in prompt]
    for file in range(3):
        questions = [THAI if (file, each) == (1, 2) else f"Question {file}.{each}?" for each in range(4)]
        tests = f"@pytest.mark.parametrize('question', {questions!r})\ndef test_it(question): judged(question)"
        suite(tests, f"test_{file}.py")
    write("conftest.py", HEAD + "@log_hyperparameters\ndef settings(): return {'top_k': 3, 'where': os}")
    legacy = {"env": {"PYTHONIOENCODING": "cp1252"}}
    result, parallel = run("-n", "4", "-c", "-id", "nightly", "--html", "r.html", "--markdown", "r.md", **legacy)
    assert "4 workers" in result.out
    assert (result.code, result.out.count("12 cases: 11 passed, 1 failed. 12 calls")) == (1, 1)
    assert "input \\u0e01" in result.out
    assert judge.url in result.err
    assert (parallel["identifier"], parallel["hyperparameters"]["top_k"]) == ("nightly", 3)
    assert len({row["id"] for row in parallel["rows"]}) == 12
    assert all(THAI in Path(name).read_text("utf-8") for name in ("r.html", "r.md"))

    again, serial = run("-c", **legacy)
    assert (again.code, serial["rows"], serial["usage"]["cached_calls"], len(judge.calls)) == (
        1,
        parallel["rows"],
        12,
        12,
    )
    run("test_0.py")
    assert len(judge.calls) == 16


def test_a_repeat_asks_the_application_and_the_judge_again(judge):
    suite("""
answers, plain = iter(["yes", "no", "yes"]), []
@pytest.mark.chosen
def test_moody(): check(next(answers))
@pytest.mark.chosen
def test_steady(): judged("Q")
@pytest.mark.chosen
def test_plain(): plain.append(1); assert len(plain) == 1
def test_other(): check("no")
""")
    result, saved = run("-r", "3", "-c", "-m", "chosen", "-w", "-v")
    assert (result.code, verdicts(saved), len(judge.calls)) == (1, [("moody", "failed"), ("steady", "passed")], 3)
    assert saved["rows"][0]["metrics"][0]["repeats"]["scores"] == [1, 0, 1]
    for shown in ("1 verdict flipped", "Unknown pytest.mark.chosen", "test_plain PASSED", "answer_relevancy passed"):
        assert shown in result.out


def test_each_case_of_a_unittest_is_one_row():
    suite("""
import unittest
class TestOld(unittest.TestCase):
    def test_bad(self): check("no")
    def test_parts(self):
        for part in range(2):
            with self.subTest(part): check("yes")
""")
    result, saved = run("-r", "2", "--min-pass-rate", "0.6")
    assert (result.code, verdicts(saved)) == (0, [("bad", "failed"), ("parts", "passed"), ("parts#2", "passed")])


@pytest.mark.parametrize(("flags", "said"), [([], "401"), (["--max-calls", "2"], "the limit of 2 calls")])
def test_a_refused_key_or_a_limit_ends_the_suite(judge, flags, said):
    judge.intercept = lambda call: "Third" in material(call) and failure(401, "bad key")
    suite("@pytest.mark.parametrize('q', ['First', 'Second', 'Third', 'Fourth'])\ndef test_it(q): judged(q)")
    result, saved = run("-i", *flags)
    result.assert_error(3, said)
    assert ([row["verdict"] for row in saved["rows"]], saved["stopped"]) == (["passed", "passed", "errored"], True)


def test_a_file_that_cannot_be_collected_fails_the_reports_too():
    suite("def test_passed(): check('yes')")
    write("test_broken.py", "import absent_module")
    result, saved = run("-i", "--continue-on-collection-errors", "-o", "addopts=")
    assert (result.code, saved["summary"]["gate_passed"]) == (1, False)
    assert "absent_module" in saved["rows"][1]["error"]


def test_workers_take_turns_with_the_embedded_model(request):
    judge = Margins()
    request.addfinalizer(judge.close)
    write(
        "conftest.py",
        f"""
import os
from synth.llm.embedded.transport import EmbeddedTransport

async def load(transport):
    os.mkdir("loaded")  # fails if another worker has it
    transport.connect({judge.url!r}, "")

async def unload(transport, close=EmbeddedTransport.close):
    os.rmdir("loaded")
    await close(transport)

EmbeddedTransport.open, EmbeddedTransport.close = load, unload
""",
    )
    suite("@pytest.mark.parametrize('n', range(6))\ndef test_it(n): judged(f'Q{n}', model='local:stand-in.gguf')")
    result, saved = run("-n", "2")
    assert (result.code, saved["summary"]["passed"]) == (0, 6), result.out


def test_wrong_usage_is_one_line():
    suite(MIXED)
    synth("test", "run", "-n", "many").assert_error(2, "-n takes a number")
    synth("test", "run", "test_suite.py", "--html", "test_suite.py").assert_error(2, "would overwrite")
    synth("test", "run", "--plan", "absent.toml").assert_error(2, "absent.toml")
    missing = synth("test", "run", "absent.py")
    assert (missing.code, "not found: absent.py" in missing.err) == (2, True)


@pytest.mark.parametrize(("module", "flags"), [("pytest", []), ("xdist", ["-n", "2"])])
def test_a_missing_extra_is_named(module, flags):
    program = f"import sys; sys.modules[{module!r}] = None; from synth.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "test", "run", *flags], capture_output=True, text=True)
    Result(done.returncode, done.stdout, done.stderr).assert_error(2, "pip install pytest")


def test_r6_an_unrelated_suite_is_left_alone(tmp_path):
    write(
        "watch.py",
        """
import os, sys
before, seen = dict(os.environ), []

def note(event, args):
    writes = event == "open" and isinstance(args[0], str) and args[0] != os.devnull and args[2] & os.O_CREAT
    if writes or event in ("socket.connect", "socket.getaddrinfo", "os.mkdir", "subprocess.Popen"):
        seen.append((event, args))

sys.addaudithook(note)
""",
    )
    write(
        "test_other.py",
        """
import os, sys, watch

def test_other():
    assert {name for name in sys.modules if name.startswith("synth")} == {"synth_eval", "synth_eval.pytest_plugin"}
    assert watch.seen == []
    assert all(name.startswith("PYTEST_") for name, _ in os.environ.items() - watch.before.items())
""",
    )
    plugins = ["-p", "watch", "-p", "synth_eval.pytest_plugin", "-p", "no:cacheprovider"]
    command = [sys.executable, "-B", "-m", "pytest", "-s", *plugins]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "HOME": str(tmp_path)})
    assert (done.returncode, "1 passed" in done.stdout.splitlines()[-1]) == (0, True), done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test_other.py", "watch.py"]


def test_pytest_itself_reports_when_asked():
    suite(MIXED)
    command = [sys.executable, "-m", "pytest", "-p", "synth_eval.pytest_plugin", "--synth", "-k", "plain"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "Failed. Nothing was scored.")
