"""Plans, gates, the cache between runs, and users' own metrics in a run."""

import json
import re
import threading
import tomllib
from pathlib import Path

import jsonschema
import pytest
import synth_eval as se
from eval_support import QUIET, case, run_eval
from scripted_judge import material
from standin import failure
from support import ROOT, write
from synth_eval.plan import load_plan
from synth_eval.record.run_file import Gates, build_run

from synth.errors import InputError

PLAN = """
mode = "single-turn"
judge = "JUDGE"
include = ["shared.toml"]

[metrics.exact_match]
min_pass_rate = 0.5

[metrics.tone]
threshold = 0.9

[metrics.polite]
metric = "contains"
keywords = ["idiot"]
mode = "none"

[hyperparameters]
chunk_size = 256
"""
SHARED = '[presets.tone]\nmetric = "g_eval"\nevaluation_steps = ["Is it kind?"]\nevaluation_params = ["actual_output"]'


def test_a_plan_pins_the_judge_and_gates_each_metric(judge):
    write("plans/shared.toml", SHARED)
    write("plans/plan.toml", "\ufeff" + PLAN.replace("JUDGE", f"pinned@{judge.url}").replace("\n", "\r\n"))
    jsonschema.validate(tomllib.loads(PLAN), json.loads((ROOT / "schemas" / "plan.schema.json").read_bytes()))
    rows = [{"input": "Q", "expected_output": "A", "actual_output": said} for said in ("A", "B")]
    result = run_eval(rows, "--plan", "plans/plan.toml", "--json", "--junit", "run.xml")
    run = result.json
    assert (result.code, run["judge"], run["hyperparameters"]) == (0, "pinned", {"chunk_size": 256})
    gates = [(gate["metric"], gate["min_pass_rate"]) for gate in run["summary"]["gates"]]
    assert (gates, Path("run.xml").exists()) == ([("exact_match", 0.5), ("tone", 1), ("polite", 1)], True)
    assert [each["name"] for each in run["summary"]["categories"]] == ["custom", "deterministic"]
    rows[1]["actual_output"] = "idiot"
    result = run_eval(rows, "--plan", "plans/plan.toml")
    assert (result.code, "polite passed 50.0%, and must pass 100.0%" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("plan", "phrase"),
    [
        ("judge = ", "not valid TOML"),
        ('juge = "x"', "Did you mean 'judge'"),
        ("[app]\nheader = {}", "Did you mean 'headers'"),
        ("[gate]\nmin_pass_rate = 90", "gate.min_pass_rate"),
        ('metrics = ["faithfulness"]', "[metrics.faithfulness]"),
        ("[metrics.faithfullness]", "Did you mean 'faithfulness'"),
        ("[metrics.faithfulness]\ntreshold = 0.8", "Did you mean 'threshold'"),
        ('[metrics.faithfulness]\nmodel = "other"', "one judge"),
        ('mode = "single-turn"\n[metrics.turn_relevancy]', "the plan's mode"),
        ("[metrics.faithfulness]\n[metrics.FaithfulnessMetric]", "two metrics named"),
        ('include = ["gone.toml"]', "does not exist"),
    ],
)
def test_a_wrong_plan_is_refused(plan, phrase):
    with pytest.raises(InputError, match=re.escape(phrase)):
        load_plan(write("plan.toml", plan))


def test_the_plans_in_the_manual_load():
    plans = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "evaluating.md").read_text("utf-8"), re.S)
    assert [load_plan(write("plan.toml", plan)) for plan in plans]


def test_a_second_run_is_free_and_each_change_is_judged_again(judge):
    row = {"input": "Q", "actual_output": "A.", "retrieval_context": ["A."], "tools_called": [{"name": "find"}]}
    row["tools_called"][0]["inputParameters"] = {"what": "A"}

    def calls(row, steps="Be kind.", *flags):
        before = len(judge.calls)
        tone = f"g_eval:name=Tone,evaluation_steps={steps},evaluation_params=actual_output"
        metrics = (f"--metric={each}" for each in ("faithfulness", "argument_correctness", tone))
        return run_eval([row], *metrics, "--json", *flags).json["rows"], len(judge.calls) - before

    judge.intercept = lambda call: "Be kind." in call.prompt and failure(400, "context_length_exceeded")
    assert calls(row)[0][0]["verdict"] == "errored"
    judge.intercept = lambda call: None
    rows, retried = calls(row)
    assert (retried, calls(row)) == (1, (rows, 0))
    assert calls(row, "Be kind.", "--judge", f"other@{judge.url}")[1] == 3
    assert calls(row, "Be brief.")[1] == 1
    assert calls({**row, "retrieval_context": ["B."]})[1] == 1
    assert calls({**row, "tools_called": [{"name": "find", "inputParameters": {"what": "B"}}]})[1] == 1


def test_replies_in_reverse_order_reach_their_own_cases(judge):
    done = [threading.Event() for _ in range(51)]
    done[50].set()

    def number_in(text):
        return int(re.search(r"Answer (\d+)", text)[1])

    def in_reverse(call):
        number = number_in(material(call))
        done[number + 1].wait(2)  # fewer than 50 may be let through at first
        done[number].set()
        return number == 7 and failure(400, "context_length_exceeded")

    judge.intercept = in_reverse
    judge.answer = lambda options, prompt: number_in(prompt) % 11
    judge.reason = lambda prompt: f"About {number_in(prompt)}."
    metric = se.GEval(name="Tone", evaluation_steps=["Rate it."], evaluation_params=["actual_output"])
    cases = [case("Q", f"Answer {number}") for number in range(50)]
    result = se.evaluate(cases, [metric], display_config=QUIET, async_config=se.AsyncConfig(max_concurrent=50))
    found = [(row.metrics[0].score, row.metrics[0].reason) for row in result.run.rows if row.verdict != "errored"]
    assert found == [(number % 11 / 10, f"About {number}.") for number in range(50) if number != 7]


@pytest.mark.parametrize("shown", [True, False])
@pytest.mark.parametrize("ignore", [True, False])
def test_only_a_run_that_checked_something_and_hid_nothing_passes(shown, ignore, capsys):
    good, bad, broken = case("Q", "A", expected_output="A"), case("Q", "B", expected_output="A"), case("Lacking", "A")
    options = {"display_config": se.DisplayConfig(show_indicator=shown), "error_config": se.ErrorConfig(ignore)}
    runs = [
        se.evaluate(cases, [se.ExactMatchMetric()], **options) for cases in ([good], [good, bad], [good, broken], [])
    ]
    assert ([run.passed for run in runs], "Lacking" in capsys.readouterr().out) == ([True, False, ignore, False], True)


def test_hints_and_breakdowns():
    cases = [case("Q", "A", source_file=f"{n % 2}.md", evolutions=["reasoning"] * (n < 2)) for n in range(6)]
    run = se.evaluate(cases, [se.LengthCheckMetric(), se.ContainsMetric(["never"])], display_config=QUIET).run
    always, never = run.summary.hints
    assert ("passed Length Check" in always, "failed Contains" in never) == (True, True)
    groups = [(each.name, each.total) for each in run.summary.evolutions + run.summary.documents]
    assert groups == [("direct", 4), ("reasoning", 2), ("0.md", 3), ("1.md", 3)]
    assert "gave no verdict" in build_run(run.rows, run.usage, Gates(metrics={"absent": 0})).summary.gate_reason


@pytest.mark.parametrize("score", [7, -0.1, float("nan")])
def test_an_own_metrics_score_must_be_from_0_to_1(score):
    class OutOfTen(se.BaseMetric):
        threshold = 0.5

        def measure(self, test_case):
            return score

    (result,) = se.evaluate([case("Q", "A")], [OutOfTen()], display_config=QUIET).test_results[0].metrics_data
    assert (result.score, "from 0 to 1" in result.error) == (None, True)


class OnAThread(se.BaseMetric):
    threshold = 0.5

    def measure(self, test_case):
        return se.AnswerRelevancyMetric().measure(test_case)


class Blocking(OnAThread):
    async def a_measure(self, test_case):
        return self.measure(test_case)


class Awaiting(OnAThread):
    async def a_measure(self, test_case):
        return await se.AnswerRelevancyMetric().a_measure(test_case)


@pytest.mark.parametrize("own", [OnAThread, Blocking, Awaiting])
def test_a_built_in_inside_an_own_metric_uses_the_runs_cache(judge, own):
    options = {"display_config": QUIET, "cache_config": se.CacheConfig(use_cache=True)}
    first, second = (se.evaluate([case("Q", "A.")], [own()], **options) for _ in range(2))
    assert (first.usage.calls, second.usage.cached_calls, second.passed, len(judge.calls)) == (1, 1, True, 1)


def test_ignored_errors_never_meet_a_pass_rate_that_was_asked_for():
    rows = [{"input": "Q", "actual_output": "A"}]
    flags = ["--metric", "length_check", "--metric", "exact_match", "--ignore-errors", "--json"]
    result = run_eval(rows, *flags, "--min-pass-rate", 0.9)
    assert (result.code, "no pass rate" in result.json["summary"]["gate_reason"]) == (1, True)


def test_a_result_shows_itself_in_one_line():
    result = se.evaluate([case("Q", "A", expected_output="B")], [se.ExactMatchMetric()], display_config=QUIET)
    assert repr(result) == "<EvaluationResult failed: 1 of 1 cases failed.>"
