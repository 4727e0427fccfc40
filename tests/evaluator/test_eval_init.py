"""What `synth init` writes, run as it is; and the demo's last step."""

import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from support import ROOT, SAMPLE_DOCS, generate, synth, write, write_rows
from synth_eval.cli.init import STARTER
from synth_eval.plan import load_plan

FACT = "Parking is free on Sundays."
GOLDEN = {"input": "When is parking free?", "expected_output": FACT, "context": [FACT]}
APP = f"def answer(question): return {{'actual_output': {FACT!r}, 'retrieval_context': [{FACT!r}]}}"


@pytest.fixture(autouse=True)
def only_our_plugin(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def workflow_step(name):
    steps = yaml.safe_load(Path(".github/workflows/evals.yml").read_bytes())["jobs"]["evals"]["steps"]
    return next(step for step in steps if step.get("name") == name)


def run_the_workflow():
    line = workflow_step("Evaluate")["run"]
    return synth(*shlex.split(line)[1:], env={"CI": "true"})


def test_in_an_empty_folder_the_tests_pass_and_say_that_no_application_was_tested(judge):
    assert synth("init").code == 0
    assert load_plan("evals/plan.toml").built_metrics()[0].threshold == 0.8
    result = synth("test", "run", "evals", "--plan", "evals/plan.toml")
    assert (result.code, "Hint: No application was tested" in result.out, len(judge.calls)) == (0, True, 2)
    assert run_the_workflow().code == 1
    assert "No application was tested" in Path("eval-report/summary.md").read_text("utf-8")


def test_with_an_application_the_workflow_gates_on_the_plan(judge):
    write("shop.py", APP)
    dataset = write_rows("my 'goldens'.jsonl", [GOLDEN | {"id": "a"}, GOLDEN | {"review": {"status": "rejected"}}])
    synth("init", dataset, "--app", "shop:answer", "--judge", f"pinned@{judge.url}")
    assert run_the_workflow().code == 0
    saved = json.loads(Path("eval-report/run.json").read_bytes())
    assert ([row["id"] for row in saved["rows"]], saved["judge"], saved["summary"]["hints"]) == (["a"], "pinned", [])

    plan = Path("evals/plan.toml")
    plan.write_text(plan.read_text().replace("min_pass_rate = 1.0", "min_pass_rate = 0"))
    judge.answer = lambda options, prompt: options[1]
    judge.calls.clear()
    loosened = synth("test", "run", "--plan", plan, "--judge", f"other@{judge.url}")
    assert (loosened.code, "1 case: 1 failed" in loosened.out) == (0, True)
    assert {call.body["model"] for call in judge.calls} == {"other"}

    dataset.write_bytes(b"")
    assert run_the_workflow().code == 1
    dataset.unlink()
    assert run_the_workflow().code == 1


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ("https://me:secret@example.com/a/synth.git", "git+https://example.com/a/synth.git@abc"),
        ("git@example.com:a/synth.git", "git+ssh://git@example.com/a/synth.git@abc"),
        ("/only/on/this/machine", ""),
    ],
)
def test_the_workflow_installs_synth_from_where_this_one_came_and_never_by_name(origin, source):
    for args in (["init", "-q", "clone"], ["-C", "clone", "remote", "add", "origin", origin]):
        subprocess.run(["git", *args], check=True)
    record = {"url": Path("clone").absolute().as_uri(), "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    write("site/synth_goldens-1.dist-info/direct_url.json", json.dumps(record))
    write("site/synth_goldens-1.dist-info/METADATA", "Name: synth-goldens\nVersion: 1\n")
    assert ("set SOURCE" in synth("init", env={"PYTHONPATH": "site"}).err) == (not source)
    step = workflow_step("Install")
    line = step["run"].replace("pip", "echo", 1)
    done = subprocess.run(line, shell=True, env=step["env"], capture_output=True, text=True)
    assert done.stdout == f"install synth-goldens[pytest] @ {source}\n" * bool(source)
    assert bool(done.returncode) == (not source)


def test_nothing_is_overwritten():
    write("evals/plan.toml", "mine")
    assert "Kept evals/plan.toml" in synth("init").out
    before = {name: Path(name).read_bytes() for name in STARTER}
    assert "Wrote" not in synth("init", "--app", "other:app").out
    assert ({name: Path(name).read_bytes() for name in STARTER}, before["evals/plan.toml"]) == (before, b"mine")


def test_every_commented_setting_works(standin, docs):
    synth("init")
    for path in map(Path, ["synth.toml", "evals/plan.toml"]):
        path.write_text(re.sub(r'(?m)^# (?=\[|[\w"][^ ]* = )', "", path.read_text()))
    assert {"model", "judge", "keys"} < tomllib.loads(Path("synth.toml").read_text()).keys()
    assert len(load_plan("evals/plan.toml").built_metrics()) == 3
    assert generate(standin, docs, 2, "--critic", standin.model, "--price", "1/1").code == 0


def test_the_demo_ends_well_with_a_report_though_rows_fail(judge):
    line = re.search(r"CI= \$\(BIN\)/synth (eval .*)", (ROOT / "Makefile").read_text().replace("\\\n", ""))[1]
    write_rows("goldens.jsonl", [GOLDEN | {"evidence": [{"source": "parking.md", "quote": FACT}]}])
    usual = judge.content
    judge.content = lambda call: usual(call) if "response_format" in call.body else FACT
    result = synth(*[SAMPLE_DOCS if word == "sample_docs" else word for word in shlex.split(line)])
    assert (result.code, "1 case: 1 failed" in result.out) == (0, True), result.out + result.err
    assert FACT in Path("demo-report.html").read_text("utf-8")
