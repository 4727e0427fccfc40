"""`synth eval` against each kind of application."""

import json
import sys
from pathlib import Path

import pytest
import synth_eval as se
from eval_support import run_eval
from scripted_judge import material
from standin import completion, failure
from support import SAMPLE_DOCS, generate, saved, start, synth, wait_until, write, write_rows
from synth_eval.apps import AppError, AppSpec, open_app
from synth_eval.judge.session import Session

from synth.errors import InputError
from synth.sync import run_sync

EXACT = ("--metric", "exact_match", "--json")
TROUBLED = """
import asyncio, sys, time

def plain(text):
    print("noise")
    if text == "raises":
        raise KeyError("lost")
    if text == "exits":
        sys.exit(0)
    if text == "hangs":
        time.sleep(600)
    return None if text == "nothing" else {"actual_output": text, "retrieval_context": [{"text": "a chunk"}]}

async def waiting(text):
    return await asyncio.to_thread(plain, text)
"""
COUNTING = """
import time
from pathlib import Path

def answer(text):
    with open("asked", "a") as file:
        file.write(text + "\\n")
    while text == "q3" and Path("stall").exists():
        time.sleep(0.05)
    return text
"""


def echoes(*texts):
    return [{"id": text, "input": text, "expected_output": text} for text in texts]


def verdicts(run):
    return [row["verdict"] for row in run["rows"]]


def asked():
    return Path("asked").read_text().split() if Path("asked").exists() else []


@pytest.mark.parametrize("app", ["bot:plain", "bot.py:waiting"])
def test_a_function_that_raises_or_hangs_errors_that_row_only(app):
    write("bot.py", TROUBLED)
    rows = [{**row, "actual_output": "old"} for row in echoes("fine", "raises", "exits", "nothing")]
    result = run_eval(rows, "--app", app, *EXACT)
    fine, *wrong = result.json["rows"]
    assert (result.code, verdicts(result.json)) == (1, ["passed", *["errored"] * 3])
    assert (fine["actual_output"], fine["retrieval_context"]) == ("fine", ["a chunk"])
    for row, phrase in zip(wrong, ["KeyError: 'lost'", "SystemExit", "NoneType"], strict=True):
        assert (phrase in row["error"], "actual_output" in row) == (True, False)
    hung = run_eval(echoes("hangs") * 2, "--app", app, "--timeout", 0.1, "--concurrency", 1, *EXACT).json
    assert ["within 0.1 s" in row["error"] for row in hung["rows"]] == [True, True]


def test_a_killed_run_resumes_and_a_new_run_asks_afresh():
    write("bot.py", COUNTING)
    write("stall", "")
    names = [f"q{number}" for number in range(5)]
    write_rows("rows.jsonl", echoes(*names))
    line = ["eval", "rows.jsonl", "--app", "bot:answer", "--concurrency", 1, *EXACT]
    with start(*line) as process:
        wait_until(lambda: "q3" in asked())
        process.kill()
    Path("stall").unlink()
    resumed = synth(*line)
    assert (resumed.code, asked(), "3 of its answers" in resumed.err) == (0, [*names[:4], *names[3:]], True)
    assert not list(Path(".synth").glob("answers-*.jsonl"))
    assert (synth(*line).code, asked()[6:]) == (0, names)


def test_a_stopped_judge_keeps_the_answers_and_a_repeat_shows_what_flips(judge):
    write("bot.py", COUNTING)
    judge.intercept = lambda call: failure(429, "spent", "insufficient_quota")
    flags = ["--app", "bot:answer", "--metric", "answer_relevancy", "--repeat", 3, "--json"]
    run_eval(echoes("Once."), *flags).assert_error(3, "out of credit")
    judge.intercept = lambda call: None
    judge.answer = lambda options, prompt: options[-2] if len(judge.answered) == 2 else options[0]
    run = run_eval(echoes("Once."), *flags).json
    repeats = {"scores": [1, 0, 1], "verdicts": ["passed", "failed", "passed"], "spread": 1, "flipped": True}
    assert (run["rows"][0]["metrics"][0]["repeats"], verdicts(run), len(asked())) == (repeats, ["failed"], 3)
    assert (run["repeat"], run["summary"]["flipped"], run["summary"]["metrics"][0]["spread"]) == (3, 1, 1)


def test_an_endpoint_is_asked_as_the_plan_says(standin):
    def serve(call):
        if (text := call.body["query"]["text"]) == "breaks":
            return 500, f"bad token {call.headers['authorization']}", {}
        return 200, {"data": [{"say": text}], "sources": [{"body": "one"}, {"body": "two"}]}, {}

    standin.intercept = serve
    plan = f"""
        [app]
        name = "{standin.origin}/ask?key=hidden"
        request = {{ query = {{ text = "{{{{input}}}}" }}, k = 2 }}
        headers = {{ Authorization = "Bearer ${{APP_TOKEN}}" }}
        reply = {{ actual_output = "data.0.say", retrieval_context = "sources.*.body" }}
        [metrics.exact_match]
    """
    write("plan.toml", plan)
    rows = echoes('"},\n{{messages}} สิบ', "breaks")
    result = run_eval(rows, "--plan", "plan.toml", "--json", env={"APP_TOKEN": "s3cret"})
    assert (verdicts(result.json), result.json["rows"][0]["retrieval_context"]) == (
        ["passed", "errored"],
        ["one", "two"],
    )
    assert {(call.headers["authorization"], call.body["k"]) for call in standin.calls} == {("Bearer s3cret", 2)}
    assert not any(secret in result.out + result.err for secret in ("s3cret", "hidden"))


def test_an_endpoint_needs_no_plan_and_a_wrong_reply_says_what_to_do(standin):
    golden = se.Golden(input="Hi")
    for reply in ("Hello", {"actual_output": "Hello", "tools_called": ["greet"]}):
        standin.intercept = lambda call, reply=reply: (200, reply, {})
        assert (se.answer(golden, standin.origin).actual_output, standin.calls[-1].body) == ("Hello", {"input": "Hi"})
    standin.intercept = lambda call: (200, {"answer": "Hello"}, {})
    with pytest.raises(AppError, match=r"keys \['answer'\].*app.reply"):
        se.answer(golden, standin.origin)
    with pytest.raises(AppError, match="nothing at 'text'"):
        se.answer(golden, AppSpec(name=standin.origin, reply={"actual_output": "text"}))


@pytest.mark.parametrize(
    ("app", "phrase"),
    [
        ("my_bot", "names no application"),
        ("no_such_module:answer", "Cannot load"),
        ("math:pi", "Name a function"),
        ("operator:add", "its one argument"),
        ("baseline", "--docs"),
        ("http://", "address"),
        (AppSpec(name="http://127.0.0.1", request={"q": "{{question}}"}), "needs {{input}}"),
        (AppSpec(name="http://127.0.0.1", headers={"key": "${UNSET_TOKEN}"}), "UNSET_TOKEN"),
    ],
)
def test_a_wrong_application_is_refused(app, phrase, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    with pytest.raises(InputError, match=phrase.replace("{", r"\{")):
        se.answer(se.Golden(input="Hi"), app)


def test_a_model_is_asked_in_plain_text_and_never_from_the_cache(judge):
    judge.intercept = lambda call: "response_format" not in call.body and completion("Nine.")
    for _ in range(2):
        result = run_eval([{"input": "Hours?"}], "--app", f"model:{judge.model}", "--json")
    assert (result.code, result.json["rows"][0]["actual_output"]) == (0, "Nine.")
    assert ["response_format" in call.body for call in judge.calls] == [False, True, False]
    assert "these are used: answer_relevancy." in result.err


def test_baseline_answers_from_the_documents_and_a_failure_is_blamed(judge):
    judge.intercept = lambda call: "response_format" not in call.body and completion("Something.")
    judge.answer = lambda options, prompt: options[-1]
    quote = next(line for line in (SAMPLE_DOCS / "people/leave.md").read_text("utf-8").splitlines() if len(line) > 80)
    found = {"input": quote, "expected_output": "A.", "evidence": [{"source": "people/leave.md", "quote": quote}]}
    result = run_eval(
        [found, {**found, "input": "zzz"}], "--app", "baseline", "--docs", SAMPLE_DOCS / "people", "--json"
    )
    rows, summary = result.json["rows"], result.json["summary"]
    assert [each["name"] for each in summary["metrics"]] == ["evidence_recall", "faithfulness", "answer_precision"]
    assert [(row["evidence_retrieved"], row["blame"]) for row in rows] == [(1, "answer"), (0, "retrieval")]
    assert [(each["name"], each["failed"]) for each in summary["documents"]] == [("people/leave.md", 2)]


def test_the_application_and_the_judge_share_one_embedded_model():
    async def both(spec):
        async with Session(judge="local") as session, open_app(spec, session) as app:
            return app.model is session.model(None)

    assert run_sync(both(AppSpec(name="model:local")))
    assert run_sync(both(AppSpec(name="baseline", docs=[write("docs/a.md", "The depot opens at nine. " * 20).parent])))


def test_all_scores_the_references_and_only_the_approved(judge):
    golden = {"input": "Hours?", "expected_output": "Nine.", "context": ["We open at nine."]}
    golden["evidence"] = [{"source": "a.md", "quote": "We open at nine."}]
    review = {"status": "approved", "content_hash": se.Golden(**golden).content_hash}
    rows = [{**golden, "review": each} for each in (review, {**review, "content_hash": "old"}, {"status": "stale"})]
    run = run_eval(rows, "--app", "reference", "--metric", "all", "--approved-only", "--json").json
    names = {each["name"] for each in run["summary"]["metrics"]}
    assert {"faithfulness", "hallucination", "evidence_rank", "toxicity", "exact_match"} <= names
    assert names.isdisjoint({"tool_correctness", "turn_relevancy", "restricted_refusal", "contains"})
    assert (verdicts(run), run["summary"]["left_out"]) == (["passed"], {"pending": 1, "stale": 1})


def test_default_metrics_never_pass_over_a_missing_answer(judge):
    full = {"input": "Q", "actual_output": "A.", "retrieval_context": ["A."]}
    run = run_eval([full, {"input": "R", "actual_output": "B."}, {"input": "S"}], "--json").json
    assert verdicts(run) == ["passed", "passed", "errored"]


def test_a_simulated_user_plays_a_scenario_without_its_outcome(judge):
    def user(call):
        if "You play a person" in call.prompt:
            said = material(call).count("You wrote:")
            return completion(json.dumps({"finished": said == 2, "message": f"Message {said + 1}"}))
        return None

    judge.intercept = user
    write("bot.py", "def chat(text, messages, thread_id):\n    return f'{len(messages)} so far'")
    scene = {"scenario": "Wants the hours", "expected_outcome": "Learns of nine", "user_description": "A baker"}
    recorded = {"turns": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Old"}]}
    run = run_eval([scene, recorded], "--app", "bot:chat", "--json").json
    said = [[turn["content"] for turn in row["turns"]] for row in run["rows"]]
    assert said == [["Message 1", "1 so far", "Message 2", "3 so far"], ["Hi", "1 so far"]]
    prompts = [call.prompt for call in judge.calls if "You play a person" in call.prompt]
    assert all("A baker" in prompt and "nine" not in prompt for prompt in prompts)
    assert (len(prompts), verdicts(run)) == (3, ["passed", "passed"])


def test_reviewed_and_topped_up_goldens_are_evaluated_as_they_are(standin, docs):
    generate(standin, docs, 6)
    rejected, corrected, *_ = goldens = saved()
    corrected["expected_output"] = "Put right."
    write_rows("goldens.jsonl", [*goldens, {"input": "Added by hand?", "expected_output": "Put right."}])
    synth("review", "goldens.jsonl", "--reject", rejected["id"])
    generate(standin, docs, 9)
    write("bot.py", "def answer(text):\n    return 'Put right.'")
    run = synth("eval", "goldens.jsonl", "--app", "bot:answer", *EXACT).json
    inputs = {row["input"]: row["verdict"] for row in run["rows"]}
    assert (len(inputs), rejected["input"] in inputs, run["summary"]["left_out"]) == (9, False, {"rejected": 1})
    assert {text for text, verdict in inputs.items() if verdict == "passed"} == {corrected["input"], "Added by hand?"}


def test_a_stopped_runs_answers_are_dropped_when_any_of_the_applications_code_changes(judge):
    write("bot.py", "import wording\ndef answer(text): return wording.REPLY")
    write("wording.py", "REPLY = 'The old one.'")
    flags = ["--app", "bot:answer", "--metric", "answer_relevancy", "--json"]
    judge.intercept = lambda call: failure(429, "spent", "insufficient_quota")
    assert run_eval(echoes("Q"), *flags).code == 3
    judge.intercept = lambda call: None
    write("wording.py", "REPLY = 'A new one, now.'")
    result = run_eval(echoes("Q"), *flags)
    assert (result.json["rows"][0]["actual_output"], "has changed" in result.err) == ("A new one, now.", True)


@pytest.mark.parametrize("app", [[], ["--app", "bot:answer"]])
def test_a_repeated_run_that_was_stopped_pays_for_no_row_twice_and_the_next_pays_for_all(judge, app):
    write("bot.py", COUNTING)
    rows = [row | {"actual_output": row["input"]} for row in echoes("One.", "Two.")]
    flags = [*app, "--metric", "answer_relevancy", "--repeat", 3, "--concurrency", 1, "--json"]
    assert (run_eval(rows, *flags, "--max-calls", 3).code, len(judge.calls)) == (3, 3)
    resumed = run_eval(rows, *flags).json
    assert (len(judge.calls), len(asked())) == (6, 6 if app else 0)
    assert (run_eval(rows, *flags).json["rows"], len(judge.calls)) == (resumed["rows"], 12)


@pytest.mark.parametrize(
    ("reply", "phrase"),
    [
        ({"actual_output": None, "retrieval_context": ["A chunk."]}, "gave no answer"),
        ({"answer": "Hello", "retrieval_context": ["A chunk."]}, "a dict with actual_output"),
    ],
)
def test_a_reply_that_lost_its_answer_is_not_taken_for_a_retrievers(reply, phrase):
    golden = se.Golden(input="Hi")
    with pytest.raises(AppError, match=phrase):
        se.answer(golden, lambda text: reply)
    assert se.answer(golden, lambda text: {"retrieval_context": ["A chunk."]}).chunks == ["A chunk."]


def test_a_goldens_own_turns_are_never_taken_for_the_applications():
    golden = se.ConversationalGolden(scenario="Welcome!", turns=[se.Turn(role="assistant", content="Welcome!")])
    with pytest.raises(se.CaseError, match="nothing for a user to say"):
        se.answer(golden, lambda text: "Hello")


@pytest.mark.parametrize("status", [200, 404])
def test_keys_that_an_endpoint_sends_back_are_masked(standin, status):
    def echo(call):
        return status, f"You sent {call.headers['x-api-key']} to ?token=in-the-address", {}

    standin.intercept = echo
    app = AppSpec(name=f"{standin.origin}/?token=in-the-address", headers={"X-Api-Key": "in-the-plan"})
    try:
        said = se.answer(se.Golden(input="Hi"), app).actual_output
    except AppError as error:
        said = str(error)
    assert ("You sent" in said, "in-the-" in said) == (True, False)


def test_a_key_in_what_a_function_raises_is_masked(monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", "made/up+key")

    def app(text):
        raise OSError("403 for /search?key=made%2Fup%2Bkey")

    with pytest.raises(AppError, match=r"key=\[secret, masked\]$"):
        se.answer(se.Golden(input="Hi"), app)
