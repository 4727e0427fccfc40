"""`measure`, `assert_test` and `evaluate` as a user's suite calls them."""

import asyncio
import base64
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import synth_eval as se
from eval_support import QUIET, call, case, chat, citing
from scripted_judge import ScriptedJudge, material
from standin import completion, failure
from support import write

from synth.llm.endpoints import PROVIDERS

ANSWER = case("Q", "An answer.", expected_output="Another.")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(64))


def evaluate(cases, *metrics, **options):
    return se.evaluate(cases, metrics, display_config=QUIET, **options)


def rating(**parameters):
    return se.GEval("Quality", ["input", "actual_output"], evaluation_steps=["Rate it."], **parameters)


def test_assert_test_lists_every_failure_in_one_message(judge):
    judge.says(2)
    metrics = [se.ExactMatchMetric(), se.LengthCheckMetric(), rating(threshold=0.7), se.FaithfulnessMetric()]
    with pytest.raises(AssertionError) as raised:
        se.assert_test(ANSWER, metrics)
    assert str(raised.value).splitlines() == [
        "3 of 4 metrics did not pass:",
        "  Exact Match failed (score 0, threshold 1): Expected “Another.”, and got “An answer.”.",
        "  Quality [GEval] failed (score 0.2, threshold 0.7): So the judge says.",
        "  Faithfulness errored (score none, threshold 0.5): "
        "faithfulness needs retrieval_context, which the case lacks",
    ]
    se.assert_test(test_case=ANSWER, metrics=metrics[1:3], run_async=False)
    assert metrics[2].score == 1
    with pytest.raises(se.InputError, match="at least one metric"):
        se.assert_test(ANSWER, [])


def test_what_is_flaky_or_has_no_threshold_never_decides():
    flaky_case = ANSWER.model_copy(update={"flaky": True})
    for each, metric in [(flaky_case, se.ExactMatchMetric()), (ANSWER, se.ExactMatchMetric(flaky=True))]:
        with pytest.warns(UserWarning, match="Flaky: Exact Match failed"):
            se.assert_test(each, [metric])
    result = evaluate([ANSWER], se.ExactMatchMetric(flaky=True), se.ExactMatchMetric(None), se.LengthCheckMetric())
    assert [(each.score, each.success) for each in result.test_results[0].metrics_data] == [
        (0, False),
        (0, None),
        (1, True),
    ]
    assert result.passed
    summary = evaluate([flaky_case, case("Q", "A", expected_output="A")], se.ExactMatchMetric()).summary
    assert (summary.passed, summary.failed, summary.flaky.failed, summary.gate_passed) == (1, 0, 1, True)


def test_r3_one_metric_scores_fifty_cases_at_once_without_mixing_them(judge):
    arrived = threading.Barrier(50)

    def in_reverse(call):
        number = int(re.search(r"Case (\d+)", material(call))[1])
        if len(judge.calls) <= 50:
            arrived.wait(30)
            time.sleep((50 - number) * 0.004)
        return completion("?" if number == 7 else json.dumps({"reason": f"Reason {number}", "score": number % 11}))

    judge.intercept = in_reverse
    cases = [case("Q", f"Case {number}") for number in range(50)]
    rows = evaluate(cases, rating(), async_config=se.AsyncConfig(max_concurrent=50)).test_results
    assert [row.actual_output for row in rows] == [each.actual_output for each in cases]
    assert rows.pop(7).verdict == "errored"
    expected = [(number % 11 / 10, f"Reason {number}") for number in range(50) if number != 7]
    assert [(row.metrics_data[0].score, row.metrics_data[0].reason) for row in rows] == expected


class Length(se.BaseMetric):
    """Written as DeepEval's manual has it."""

    def __init__(self, threshold=0.5):
        self.threshold = threshold
        self.inner = se.LengthCheckMetric(max_length=3)

    def measure(self, test_case):
        raise NotImplementedError

    async def a_measure(self, test_case):
        self.inner.measure(test_case)
        await asyncio.sleep(0.001 * (9 - len(test_case.actual_output)))
        self.score = self.inner.score / len(test_case.actual_output)
        self.success = self.score >= self.threshold
        return self.score

    def is_successful(self):
        return self.success

    @property
    def __name__(self):
        return "Shortness"


class Plain(se.BaseMetric):
    name, threshold = "Plain", 0.5

    def measure(self, test_case):
        self.score = float(test_case.actual_output)


class Inverted(se.ExactMatchMetric):
    def measure(self, test_case):
        self.score = 1 - super().measure(test_case)
        self.success = bool(self.score)


def test_a_users_own_metrics_run_on_many_cases_at_once():
    rows = evaluate([case("Q", "x" * size) for size in range(5)], Length()).test_results
    outcomes = [(row.verdict, row.metrics_data[0].score) for row in rows]
    assert outcomes == [("errored", None), ("passed", 1), ("passed", 0.5), ("failed", 1 / 3), ("failed", 0)]
    assert (rows[0].metrics_data[0].name, "ZeroDivisionError" in rows[0].metrics_data[0].error) == ("Shortness", True)
    rows = evaluate([case("Q", text) for text in ("0.5", "0.4", "nan")], Plain()).test_results
    assert [row.verdict for row in rows] == ["passed", "failed", "errored"]
    assert evaluate([ANSWER], Inverted()).passed


def test_a_users_own_model_can_judge():
    class Own(se.DeepEvalBaseLLM):
        async def a_generate(self, prompt, schema):
            script = ScriptedJudge.__new__(ScriptedJudge).says(3)
            return schema(**script.reply(schema.model_json_schema(), prompt))

    metric = rating(model=Own())
    assert (metric.measure(ANSWER), metric.evaluation_model, metric.evaluation_cost) == (0.3, "Own", None)


def test_cost_is_per_result_and_counts_retries(judge, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", judge.url)
    judge.intercept = lambda call: len(judge.calls) == 1 and completion("?")
    metric = se.AnswerRelevancyMetric(model="gpt-6-luna")
    result = evaluate([ANSWER, ANSWER], metric, async_config=se.AsyncConfig(run_async=False))
    one_call = (100 * 0.10 + 20 * 0.50) / 1e6
    costs = [row.metrics_data[0].evaluation_cost for row in result.test_results]
    assert (costs, result.usage.cost_usd) == (pytest.approx([2 * one_call, one_call]), pytest.approx(3 * one_call))
    assert not any("temperature" in each.body for each in judge.calls)


def test_a_refused_key_stops_the_run_and_keeps_what_was_scored(judge):
    judge.intercept = lambda call: len(judge.calls) > 2 and failure(401, "revoked")
    with pytest.raises(se.ProviderError, match="refused the key") as raised:
        evaluate([ANSWER] * 9, rating(), async_config=se.AsyncConfig(max_concurrent=1))
    assert [row.verdict for row in raised.value.result.test_results] == ["passed"] * 2 + ["errored"] * 7
    assert len(judge.calls) == 3


def test_the_options_of_evaluate(judge):
    both = [ANSWER, case("Q", "A", expected_output="A"), case("Q", "A")]
    skipping = se.ErrorConfig(skip_on_missing_params=True)
    result = evaluate(both, se.ExactMatchMetric(), error_config=skipping, hyperparameters={"k": 3}, identifier="pr")
    assert [(row.name, row.verdict) for row in result.test_results][1:] == [
        ("test_case_1", "passed"),
        ("test_case_2", "not_applicable"),
    ]
    assert (result.hyperparameters, result.identifier) == ({"k": 3}, "pr")
    assert [
        evaluate(both[1:], se.ExactMatchMetric(), error_config=se.ErrorConfig(ignore)).passed
        for ignore in (False, True)
    ] == [False, True]
    assert not evaluate([], se.ExactMatchMetric()).passed

    evaluate([ANSWER], rating(), cache_config=se.CacheConfig())
    assert not list(Path().iterdir())
    configs = [se.CacheConfig(write_cache=writes, use_cache=True) for writes in (False, True, False)]
    assert [evaluate([ANSWER], rating(), cache_config=config).usage.calls for config in configs] == [1, 1, 0]
    with pytest.raises(se.InputError, match="scores ConversationalTestCase"):
        evaluate([ANSWER], rating(), se.TurnRelevancyMetric())
    assert len(judge.calls) == 3


def test_in_ci_the_embedded_model_judges_only_if_named(monkeypatch):
    monkeypatch.setenv("CI", "true")
    with pytest.raises(se.InputError, match="SYNTH_JUDGE=local"):
        rating().measure(ANSWER)


def test_cases_take_deepevals_spellings_and_goldens():
    given = se.LLMTestCase(
        input="Q",
        actualOutput="A",
        additional_metadata={"a": 1},
        expectations=["x"],
        toolsCalled=[{"name": "f", "inputParameters": {"n": 1}}],
    )
    assert (given.actual_output, given.metadata, given.tools_called) == (
        "A",
        {"a": 1, "expectations": ["x"]},
        [call("f", n=1)],
    )
    golden = se.Golden(
        input="Q", evidence=[{"source": "a.md", "quote": "It is so."}], evolutions=["unanswerable"], tags=["t"]
    )
    made = se.LLMTestCase.from_golden(golden, actual_output="A")
    assert (made.unanswerable, made.tags, made.evidence[0].quote, made.metadata) == (True, ["t"], "It is so.", None)
    split = chat("Hi", "Hello", "Why?", citing("Because.", "Doc")).split()
    assert [(each.input, each.actual_output, each.retrieval_context) for each in split] == [
        ("Why?", "Because.", ["Doc"])
    ]


def test_an_image_reaches_the_judge_as_an_image_after_saving_and_loading(judge):
    image = se.MLLMImage(url=write("chart.png", PNG))
    asked = case(
        f"What does {image} show?", f"Sales rose. See {image} and {se.MLLMImage(url='https://x.test/a b.png')}"
    )
    assert (asked.multimodal, ANSWER.multimodal) == (True, False)
    se.EvaluationDataset(test_cases=[asked]).save_as("csv", ".", "saved", include_test_cases=True)
    Path("chart.png").unlink()
    (row,) = evaluate(se.EvaluationDataset.load("saved.csv"), se.AnswerRelevancyMetric()).test_results
    text, *parts = judge.calls[0].body["messages"][-1]["content"]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    assert urls == [f"data:image/png;base64,{base64.b64encode(PNG).decode()}", "https://x.test/a%20b.png"]
    assert "What does [image 1] show?" in text["text"]
    assert row.metrics_data[0].findings[1].text == "See [image] and [image]"


def test_an_image_that_cannot_be_shown_errors_its_case_only(judge):
    image = se.MLLMImage(dataBase64=base64.b64encode(PNG).decode(), mimeType="image/png")
    judge.intercept = lambda call: "[image 1]" in material(call) and failure(400, "image_url is not supported")
    write("secret.png", PNG)
    texts = [image, "[DEEPEVAL:IMAGE:0a1b]", f"[SYNTH:IMAGE:{judge.url}/x.png]", "[SYNTH:IMAGE:secret.png]"]
    rows = evaluate([case(f"See {text}", "Yes.") for text in texts], rating()).test_results
    assert [row.verdict for row in rows] == ["errored", "errored", "errored", "passed"]
    assert "name a model with vision" in rows[0].metrics_data[0].error
    assert len(judge.calls) == 2
    with pytest.raises(se.CaseError, match="cannot read images"):
        rating(model="local").measure(case(f"See {image}", "Yes."))


def test_an_address_in_a_dataset_goes_to_no_judge(judge, monkeypatch):
    monkeypatch.setattr("synth.llm.endpoints.Endpoint.provider", PROVIDERS["openai"])
    (row,) = evaluate([case(f"See [SYNTH:IMAGE:{judge.url}/x.png]", "Yes.")], rating()).test_results
    assert ("never fetched" in row.metrics_data[0].error, judge.calls) == (True, [])


def python(program, *args, **environment):
    command = [sys.executable, "-W", "error", "-c", program, *args]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment}, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def test_results_print_to_a_stream_that_cannot_take_their_script():
    case = "se.LLMTestCase(input='Q', actual_output='\\u0e2a', expected_output='A')"
    done = python(f"import synth_eval as se; se.evaluate([{case}], [se.ExactMatchMetric()])", PYTHONIOENCODING="ascii")
    assert "output \\u0e2a" in done.stdout


@pytest.mark.parametrize("host", ["script", "asyncio", "uvloop"])
def test_r5_the_plain_functions_work_twice_inside_any_loop(judge, host):
    program = """
import asyncio, importlib, sys
import synth_eval as se

def work():
    patched = asyncio.run, asyncio.BaseEventLoop.run_until_complete
    case, metric = se.LLMTestCase(input="Q", actual_output="A."), se.AnswerRelevancyMetric()
    for _ in range(2):
        assert se.evaluate([case], [metric]).passed and metric.measure(case) == 1
        se.assert_test(case, [metric])
    assert patched == (asyncio.run, asyncio.BaseEventLoop.run_until_complete)

async def inside():
    work()

work() if sys.argv[1] == "script" else importlib.import_module(sys.argv[1]).run(inside())
"""
    if host == "uvloop":
        pytest.importorskip(host)
    assert python(program, host).stderr == f"Judging with scripted (the text goes to {judge.url}).\n"
    assert len(judge.calls) == 6


def test_r6_importing_and_scoring_write_nothing_and_reach_only_the_judge(judge, tmp_path):
    program = """
import os, sys
events, before = [], dict(os.environ)

def watch(event, args):
    if event == "socket.connect" or event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        events.append(args[1] if event == "socket.connect" else args[0])

sys.addaudithook(watch)
import synth_eval
assert not {"pydantic", "asyncio"} & set(sys.modules)
from synth_eval import *
assert not events and "openai" not in sys.modules
assert_test(LLMTestCase(input="Q", actual_output="A."), [AnswerRelevancyMetric(), LengthCheckMetric()])
assert dict(os.environ) == before
print([event for event in events if event != os.devnull])
"""
    done = python(program, HOME=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    assert done.stdout.strip() == str([("127.0.0.1", judge.server.server_port)])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_saved_cases_come_back_whole(extension):
    shared = {"tags": ["a|b", "c"], "flaky": True, "metadata": {"k": 1}}
    answer = case("Q", "A", unanswerable=True, completion_time=0.0, evidence=["It is so."], **shared)
    dialogue = chat("Hi", "Hello", chatbot_role="florist", user_description="Shy", **shared)
    saved = se.EvaluationDataset(test_cases=[answer, dialogue]).save_as(extension, ".", include_test_cases=True)
    first, second = se.EvaluationDataset.load(saved)
    assert [each.quote for each in first.evidence] == answer.evidence
    assert se.LLMTestCase.from_golden(first, evidence=answer.evidence) == answer
    assert se.ConversationalTestCase.from_golden(second) == dialogue


def test_a_datasets_test_cases_load_and_score_as_in_deepeval():
    from synth_eval.dataset import EvaluationDataset, Golden

    dataset = EvaluationDataset([Golden(input="Not run yet?")])
    write("rows.json", json.dumps([{"q": "Q", "got": "A", "expected_output": "A"}]))
    dataset.add_test_cases_from_json_file(file_path="rows.json", input_key_name="q", actual_output_key_name="got")
    assert se.ExactMatchMetric().measure(dataset.test_cases[0]) == 1
    assert evaluate(dataset, se.ExactMatchMetric()).passed
    with pytest.raises(se.InputError, match="in a list"):
        evaluate(ANSWER, se.ExactMatchMetric())


def test_a_runs_usage_counts_the_calls_inside_a_users_own_metric(judge):
    class Wrapping(se.BaseMetric):
        threshold = 0.5

        def measure(self, test_case):
            return rating().measure(test_case)

    assert evaluate([ANSWER] * 2, Wrapping(), se.AnswerRelevancyMetric()).usage.calls == len(judge.calls) == 4


def test_a_wrong_display_option_is_refused_before_any_call():
    with pytest.raises(se.InputError, match="all, passing or failing"):
        se.DisplayConfig(display_option="failed")
