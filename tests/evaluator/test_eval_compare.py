"""`synth compare`, and the statistics under it."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
import synth_eval as se
from eval_support import QUIET
from hypothesis import given
from hypothesis import strategies as st
from standin import completion
from support import ROOT, synth, write, write_rows
from synth_eval.comparison.figures import compare_runs
from synth_eval.record.intervals import rate_interval, t_beyond
from synth_eval.record.run_file import load_run

from synth.errors import InputError

SIMULATION = runpy.run_path(ROOT / "benchmarks" / "compare_simulation.py")


def run_of(count=60, *, wrong=(), lost=(), crashed=(), metrics=None, expected="Yes", **options):
    """Rows in `lost` retrieve the wrong chunk, and so answer wrongly."""
    cases = [
        se.LLMTestCase(
            id=f"g{number}",
            input=f"Question {number}? \x1b[31m\ud83d",
            expected_output=expected if number == 0 else "Yes",
            actual_output=None if number in crashed else "No" if number in wrong or number in lost else "Yes",
            evidence=["The depot opens at nine."],
            retrieval_context=["Bells are brass." if number in lost else "The depot opens at nine."],
            source_file=f"doc{number % 10}.md",
        )
        for number in range(count)
    ]
    return se.evaluate(cases, metrics or [se.ExactMatchMetric()], display_config=QUIET, **options)


def compared(after, before=None, **options):
    return compare_runs((before or run_of()).run, after.run, **options)


def test_it_exits_1_only_on_a_regression_and_names_the_rows_and_the_cause():
    run_of(hyperparameters={"k": 3}).save("a.json")
    run_of(lost=range(25), hyperparameters={"k": 1}).save("b.json")
    result = synth("compare", "a.json", "b.json", "--json")
    found = result.json
    assert (result.code, found["verdict"], found["blame"]) == (1, "regression", "retrieval")
    assert ([flip["id"] for flip in found["flips"]], found["hyperparameters"]) == (
        [f"g{number}" for number in range(25)],
        {"k": [3, 1]},
    )
    overall = found["differences"][0]
    assert overall["interval"][0] < overall["difference"] == -0.4167 < overall["interval"][1] < 0
    for name, written in {"comparison": found, "run": json.loads(Path("b.json").read_bytes())}.items():
        jsonschema.validate(written, json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes()))
    shown = synth("compare", "a.json", "b.json")
    assert (shown.code, "Retrieval is at fault" in shown.out, "\x1b" in shown.out) == (1, True, False)
    assert synth("compare", "b.json", "a.json").code == 0


@pytest.mark.parametrize(
    ("changes", "verdict", "blame"),
    [
        ({}, "no_change", None),
        ({"wrong": [3]}, "no_change", None),
        ({"wrong": range(25)}, "regression", "answer"),
        ({"crashed": range(25)}, "regression", None),
        ({"wrong": range(0, 60, 10)}, "too_small", None),  # all in one document
    ],
)
def test_what_counts_as_a_regression(changes, verdict, blame):
    found = compared(run_of(**changes))
    assert (found.verdict, found.blame) == (verdict, blame)


def test_a_few_rows_are_too_few_to_tell_unless_all_break():
    assert compared(run_of(3, wrong=range(3)), run_of(3)).verdict == "too_small"
    assert compared(run_of(12), run_of(12)).verdict == "too_small"
    assert compared(run_of(12, lost=range(10)), run_of(12)).verdict == "regression"


def test_runs_that_measured_different_things_are_refused(judge):
    loose = [se.ExactMatchMetric(case_sensitive=False)]
    for after, phrase in [
        (run_of(expected="No"), "1 golden changed"),
        (run_of(59), "1 golden removed"),
        (run_of(metrics=loose), "Exact Match changed"),
        (run_of(metrics=[se.EvidenceRankMetric()]), "share no metric"),
    ]:
        with pytest.raises(InputError, match=phrase):
            compared(after)
    assert compared(run_of(61, expected="No"), shared_only=True).pairs == 59
    one, other = (run_of(1, metrics=[se.AnswerRelevancyMetric(model=f"{name}@{judge.url}")]) for name in "ab")
    with pytest.raises(InputError, match="different judges"):
        compared(one, other, shared_only=True)


def test_with_other_metrics_only_the_shared_are_compared():
    found = compared(run_of(metrics=[se.ExactMatchMetric(), se.ContainsMetric(["never"])]))
    assert ([each.name for each in found.differences], found.verdict, found.flips) == (["Exact Match"], "no_change", [])
    assert "overall pass rates are not comparable" in found.notes[0]


def test_a_flaky_metric_decides_nothing_and_a_bare_score_does():
    def metrics(**options):
        return [se.LengthCheckMetric(), se.ExactMatchMetric(**options)]

    for options, verdict in [({"flaky": True}, "no_change"), ({"threshold": None}, "regression")]:
        found = compared(run_of(wrong=range(30), metrics=metrics(**options)), run_of(metrics=metrics(**options)))
        assert found.verdict == verdict


@pytest.mark.parametrize("content", ["", "[]", '{"rows": [3]}', '{"rows": []}', '{"format": 2, "rows": []}'])
def test_what_is_no_run_file_is_refused(content):
    with pytest.raises(InputError, match="run file"):
        load_run(write("run.json", content))


@pytest.mark.parametrize("name", ["30 documents", "strong shocks, 5 metrics", "strong shocks, 3 documents"])
def test_equal_systems_seldom_raise_an_alarm(name):
    assert SIMULATION["alarm_rate"](replace(SIMULATION["WORLDS"][name], drop=0), 1000) <= 0.05


def test_a_ten_point_drop_over_300_goldens_is_found():
    assert SIMULATION["alarm_rate"](SIMULATION["World"](), 200) >= 0.8


def test_intervals_agree_with_the_tables_and_widen_with_clustering():
    assert [round(t_beyond(0.025, degrees), 3) for degrees in (1, 2, 5, 30)] == [12.706, 4.303, 2.571, 2.042]
    assert rate_interval([(8, 10)]) == (0.4902, 0.9433)
    (low, high), (wide_low, wide_high) = rate_interval([(5, 10)] * 10), rate_interval([(10, 10), (0, 10)] * 5)
    assert wide_high - wide_low > 2 * (high - low)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)).filter(any), min_size=1))
def test_an_interval_holds_its_rate(counts):
    low, high = rate_interval([(passed, passed + failed) for passed, failed in counts])
    assert 0 <= low <= round(sum(passed for passed, _ in counts) / sum(map(sum, counts)), 4) <= high <= 1


def test_breaking_a_real_applications_retriever_is_found_and_blamed(standin, docs):
    standin.intercept = lambda call: completion(call.prompt)
    facts = [(file.name, line) for file in sorted(docs.iterdir()) for line in file.read_text().split("\n\n")[1::3]]
    quotes = [(name, line.split(". ")[0]) for name, line in facts if not line.startswith("#")]
    rows = [{"input": quote, "evidence": [{"source": name, "quote": quote}]} for name, quote in quotes]
    script = [sys.executable, ROOT / "benchmarks" / "rag_regression.py", write_rows("goldens.jsonl", rows), docs]
    done = subprocess.run([*script, standin.model, "--metric", "evidence_recall"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("Retrieval is at fault")) == (0, 1), done.stdout + done.stderr


def test_passing_rows_that_turn_to_nothing_to_judge_are_a_regression_and_failing_ones_are_not():
    def emptied(run):
        for row in run.rows[:25]:
            row.verdict = se.Verdict.NOT_APPLICABLE
            row.metrics = [replace(each, verdict=row.verdict, score=None) for each in row.metrics]
        return run

    assert compare_runs(run_of().run, emptied(run_of().run)).verdict == "regression"
    assert compare_runs(run_of(wrong=range(25)).run, emptied(run_of().run)).verdict == "no_change"


def test_tests_that_crash_before_they_score_are_a_regression():
    suite = """
import os, pytest
from synth_eval import *

@pytest.mark.parametrize("golden", [Golden(id=f"g{n}", input=str(n), expected_output="A") for n in range(30)])
def test_it(golden):
    assert int(golden.input) >= int(os.environ["CRASHING"]), "the application broke, with " + os.environ["BOT_API_KEY"]
    assert_test(LLMTestCase.from_golden(golden, actual_output="A"), [ExactMatchMetric()])
"""
    write("test_suite.py", suite)
    for crashing in ("0", "20"):
        variables = {"CRASHING": crashing, "BOT_API_KEY": "made-up-key", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        synth("test", "run", "-o", f"{crashing}.json", env=variables)
    result = synth("compare", "0.json", "20.json")
    assert (result.code, "scored -67 points" in result.out) == (1, True)
    assert "made-up-key" not in Path("20.json").read_text()


def test_an_own_metric_with_other_settings_is_another_metric():
    class Short(se.BaseMetric):
        def __init__(self, most, client):
            self.most, self.client, self.threshold = most, client, 0.5

        def measure(self, test_case):
            return float(len(test_case.actual_output) <= self.most)

    before, same, other = (run_of(metrics=[Short(most, object())]) for most in (3, 3, 30))
    assert compared(same, before).verdict == "no_change"
    with pytest.raises(InputError, match="Short changed"):
        compared(other, before)
