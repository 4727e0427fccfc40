"""`synth eval` with providers that differ, fail, or work in batches."""

import json
import runpy
import signal
from collections import Counter

import pytest
import synth_eval as se
from batch_api import BatchApi
from eval_support import QUIET, run_eval
from scripted_judge import material
from standin import completion, failure
from support import ROOT, start, synth, wait_until, write, write_rows

ROWS = [{"input": "Q", "actual_output": f"Answer {number}."} for number in range(10)]
FLAGS = ("--metric", "answer_relevancy", "--json")


def evaluate(rows):
    cases = [se.LLMTestCase(**row) for row in rows]
    results = se.evaluate(cases, [se.AnswerRelevancyMetric()], display_config=QUIET).test_results
    return [result.metrics_data[0] for result in results]


def test_p1_an_azure_deployment_is_all_that_a_judge_needs(judge):
    env = {"AZURE_OPENAI_ENDPOINT": judge.origin, "AZURE_OPENAI_API_KEY": "azure-key"}
    assert run_eval(ROWS, *FLAGS, "--judge", "azure:team-judge", env=env).code == 0
    reached = {(call.path, call.headers["authorization"]) for call in judge.calls}
    assert reached == {("/openai/v1/chat/completions", "Bearer azure-key")}


@pytest.mark.parametrize(
    "wrap", ["```json\nFINAL\n```", "Hello! FINAL", "COMMA", "<think>DRAFT</think>FINAL", "DRAFT</think>\nFINAL"]
)
def test_p3_the_final_verdict_is_read_every_time(judge, wrap):
    def intercept(call):
        draft = judge.content(call)
        judge.answer = lambda options, prompt: options[1]
        final = judge.content(call)
        return completion(wrap.replace("DRAFT", draft).replace("FINAL", final).replace("COMMA", final[:-1] + ",}"))

    judge.intercept = intercept
    assert (evaluate(ROWS[:1])[0].verdict, len(judge.calls)) == ("failed", 1)


def test_p4_each_errored_case_names_its_cause(judge):
    def intercept(call):
        faults = {
            "Answer 0": completion(judge.content(call), "length"),
            "Answer 1": completion(None),
            "Answer 2": failure(400, "filtered", "content_filter"),
            "Answer 3": failure(400, "over the limit", "context_length_exceeded"),
        }
        return next((reply for text, reply in faults.items() if text in material(call)), None)

    judge.intercept = intercept
    results = evaluate(ROWS)
    assert [result.verdict for result in results] == ["errored"] * 4 + ["passed"] * 6
    causes = ("cut off", "empty", "content filter", "too long")
    assert all(cause in result.reason for cause, result in zip(causes, results, strict=False))
    refused = [json.dumps(call.body) for call in judge.calls if "Answer 2" in material(call) or "r 3" in material(call)]
    assert len(set(refused)) == len(refused)


def test_a_killed_batch_is_collected_with_the_same_answers_and_nothing_goes_twice(judge):
    api = BatchApi(judge)
    write("bot.py", "import uuid\ndef answer(question):\n    return f'It is {uuid.uuid4()}.'")
    write_rows("goldens.jsonl", [{"input": f"Question {number}?"} for number in range(40)])
    command = ("eval", "goldens.jsonl", "--app", "bot:answer", *FLAGS, "--judge", "gpt-6-luna", "--batch")
    api.held = True
    process = start(*command, env=api.env)
    wait_until(lambda: len(api.submitted) == 40)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    api.held = False
    run = synth(*command, env=api.env).json
    api.close()
    assert (Counter(row["verdict"] for row in run["rows"]), len(api.submitted), api.live) == ({"passed": 40}, 40, [])
    assert run["usage"]["cost_usd"] == pytest.approx(40 * (100 * 0.1 + 20 * 0.5) / 1e6 / 2)


@pytest.mark.parametrize(
    ("proof", "size"), [("faults_in_generate", 24), ("faults_in_eval", 10), ("kills_of_review", 2)]
)
def test_a_short_run_of_the_resilience_benchmark(docs, proof, size):
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "resilience.py"))
    benchmark["FAULTS"][-1] = "0"  # a call that hangs only takes time
    assert benchmark[proof](docs, size)
