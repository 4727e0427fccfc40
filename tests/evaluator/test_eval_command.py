"""`synth eval` and `synth metrics`."""

import json
from collections import Counter
from pathlib import Path

import pytest
from eval_support import run_eval
from hypothesis import given
from hypothesis import strategies as st
from standin import failure
from support import ROOT, synth, write
from synth_eval.cli.specs import metric_from
from synth_eval.metrics.catalog import CATALOG, entry, find

GOOD = {
    "id": "good",
    "input": "Hours?",
    "actual_output": "Nine.",
    "expected_output": "Nine.",
    "retrieval_context": ["At nine."],
}
BAD = {**GOOD, "id": "bad", "actual_output": "\x1b[31m[bold]สิบโมง"}
LACKING = {"id": "lacking", "input": "Hours?", "actual_output": "Nine."}
FIVE = ["answer_relevancy", "faithfulness", "contextual_precision", "contextual_recall", "contextual_relevancy"]


def test_the_catalog_lists_fifty_metrics_and_the_reference_page_is_current():
    listed = {each["name"]: each for each in synth("metrics", "--json").json}
    counts = {"rag": 11, "security": 13, "agent": 6, "conversation": 9, "deterministic": 5, "custom": 6}
    assert Counter(each["category"] for each in listed.values()) == counts
    recall = listed["contextual_recall"]
    assert (recall["requires_llm_judge"], recall["required_fields"]) == (
        True,
        ["input", "expected_output", "retrieval_context"],
    )
    kinds = {each["name"]: (each["type"], each["required"]) for each in listed["contains"]["parameters"]}
    assert [kinds["keywords"], kinds["mode"], kinds["threshold"]] == [
        ("string_list", True),
        ("enum", False),
        ("number", False),
    ]
    assert all(
        find(alias).key == name for name, each in listed.items() for alias in [*each["aliases"], *each["classes"]]
    )
    assert all(entry(kind).description for kind in CATALOG.values())
    page = (ROOT / "docs" / "metrics.md").read_text(encoding="utf-8")
    assert synth("metrics", "--reference").out == page, "run: synth metrics --reference > docs/metrics.md"


def test_metrics_lists_and_explains():
    assert set(CATALOG) <= set(synth("metrics").out.split())
    assert "policy_rules" in synth("metrics", "PolicyComplianceMetric").out
    synth("metrics", "faithfullness").assert_error(2, "Did you mean 'faithfulness'?")


def test_the_run_file_has_every_row_in_order_and_a_second_run_is_free(judge):
    flags = ["--metric", "faithfulness:threshold=0.8", "--metric", "exact_match", "--json", "-o", "run.json"]
    rejected = {**BAD, "id": "rejected", "review": {"status": "rejected"}}
    first = run_eval([GOOD, BAD, rejected, LACKING], *flags)
    run = first.json
    assert (first.code, run["format"], json.loads(Path("run.json").read_bytes())) == (1, 1, run)
    assert [(row["id"], row["verdict"]) for row in run["rows"]] == [
        ("good", "passed"),
        ("bad", "failed"),
        ("lacking", "errored"),
    ]
    faithfulness = run["rows"][0]["metrics"][0]
    assert [faithfulness[key] for key in ("name", "verdict", "score", "threshold")] == [
        "faithfulness",
        "passed",
        1,
        0.8,
    ]
    assert faithfulness["findings"] == [{"place": "sentence 1", "text": "Nine.", "label": "supported", "credit": 1}]
    assert (run["summary"]["pass_rate"], run["usage"]["calls"], run["usage"]["cost_usd"]) == (0.5, 2, None)
    assert ("Left out 1 rejected" in first.err, f"the text goes to {judge.url}" in first.err) == (True, True)
    second = synth("eval", "rows.jsonl", *flags).json
    assert (second["rows"], len(judge.calls)) == (run["rows"], 2)


@pytest.mark.parametrize(
    ("rows", "flags", "code"),
    [
        ([GOOD], [], 0),
        ([GOOD, BAD], [], 1),
        ([GOOD, BAD], ["--min-pass-rate", "0.5"], 0),
        ([GOOD, LACKING], [], 1),
        ([GOOD, LACKING], ["--ignore-errors"], 0),
        ([LACKING], ["--ignore-errors"], 1),
        ([], [], 1),
    ],
)
def test_it_exits_0_only_if_something_was_scored_and_nothing_went_wrong(rows, flags, code):
    result = run_eval(rows, "--metric", "exact_match", *flags, env={"CI": "1", "PYTHONIOENCODING": "cp1252"})
    assert (result.code, "\x1b" in result.out, "[bold]" in result.out) == (code, False, BAD in rows)
    assert ("lacking" in result.out, Path(".synth").exists()) == (LACKING in rows, False)


def test_a_stopped_run_exits_3_and_resumes(judge):
    judge.intercept = lambda call: len(judge.answered) >= 2 and failure(429, "spent", "insufficient_quota")
    rows = [{"input": "Q", "actual_output": f"Answer {number}."} for number in range(5)]
    flags = ["--metric", "answer_relevancy", "--concurrency", 1, "--json", "--ignore-errors"]
    stopped = run_eval(rows, *flags)
    stopped.assert_error(3, "out of credit")
    assert [stopped.json["summary"][key] for key in ("passed", "errored", "gate_passed")] == [2, 3, False]
    judge.intercept = lambda call: None
    assert (run_eval(rows, *flags).code, len(judge.answered)) == (0, 5)


def test_a_file_may_mix_answers_and_dialogues(judge):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    dialogue = {"scenario": "A visit", "chatbot_role": "florist", "turns": turns}
    run = run_eval([GOOD, dialogue], "--metric", "role_adherence", "--metric", "exact_match", "--json").json
    verdicts = [[each["verdict"] for each in row["metrics"]] for row in run["rows"]]
    assert verdicts == [["not_applicable", "passed"], ["passed", "not_applicable"]]


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--metric", "toxicity:threshold=0.2"], "max_rate=0.2"),
        (["--metric", "contains"], "needs 'keywords'"),
        (["--metric", "contains:refund"], "key=value"),
        (["--metric", "json_schema:schema={"], "must be JSON"),
        (["--metric", "bias", "--metric", "turn_relevancy"], "no case is one"),
        (["--metric", "bias", "-o", "rows.jsonl"], "overwrite"),
    ],
)
def test_wrong_usage_is_one_line_before_any_call(judge, flags, phrase):
    run_eval([GOOD], *flags).assert_error(2, phrase)
    assert not judge.calls


def test_goldens_without_outputs_are_refused():
    run_eval([{"input": "Q", "expected_output": "A"}], "--metric", "exact_match").assert_error(2, "actual_output")


def test_parameters_are_read_as_people_type_them():
    write("schema.json", '{"type": "integer"}')
    for spec, name, value in [
        ("contains:keywords=refund,days,mode=all", "keywords", ["refund", "days"]),
        ("contains:keywords=1,000|2,000", "keywords", ["1,000", "2,000"]),
        ('contains:keywords=["a,b=c", 12], case-sensitive=true', "keywords", ["a,b=c", "12"]),
        (r"regex_match:pattern=[A-Z]{2,3}:\d+,ignore_case=true", "pattern", r"[A-Z]{2,3}:\d+"),
        ("pattern_match:pattern=12", "full_match", True),
        ("policy_compliance:policy_rules=Be kind, and brief", "policy_rules", ["Be kind, and brief"]),
        ("G-Eval:name=Tone,criteria=Kind, brief,evaluation_params=input,actual_output", "criteria", "Kind, brief"),
        ("json_correctness:expected_schema=@schema.json", "schema", {"type": "integer"}),
        ("faithfulness:threshold=none,model=ollama:llama3.2:3b", "model", "ollama:llama3.2:3b"),
    ]:
        assert getattr(metric_from(spec), name) == value, spec


@given(st.lists(st.text(min_size=1).filter(str.strip).filter(str.isprintable), min_size=1))
def test_any_text_can_be_given_as_json(texts):
    assert metric_from(f"contains:keywords={json.dumps(texts)},mode=all").keywords == texts
    assert metric_from(f"misuse:domain={json.dumps(texts[0])},flaky=true").domain == texts[0]


def test_the_five_rag_metrics_take_four_calls_a_case(meter):
    run = run_eval([GOOD], *(f"--metric={name}" for name in FIVE), "--judge", f"meter@{meter}", "--json").json
    assert (run["summary"]["passed"], run["usage"]["calls"]) == (1, 4)


def test_a_row_may_say_that_it_is_unanswerable(judge):
    run = run_eval([{**GOOD, "unanswerable": True}, LACKING], "--metric", "abstention", "--json").json
    assert [row["verdict"] for row in run["rows"]] == ["failed", "passed"]


def test_a_sheets_own_columns_neither_stop_the_run_nor_replace_a_field():
    write("rows.csv", "input,actual_output,expected_output,additional_actual_output,tags,metadata\nQ,B,A,A,x|y,old\n")
    run = synth("eval", "rows.csv", "--metric", "exact_match", "--json").json
    assert run["rows"][0]["verdict"] == "failed"


def test_a_dialogue_needs_no_scenario_and_is_given_none(judge):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    by_scenario = "conversational_g_eval:name=Fit,evaluation_steps=Rate it.,evaluation_params=scenario"
    run = run_eval([{"turns": turns}] * 2, "--metric", "turn_relevancy", "--metric", by_scenario, "--json").json
    assert [[each["verdict"] for each in row["metrics"]] for row in run["rows"]] == [["passed", "errored"]] * 2
    write("rows.csv", 'turns\n"' + json.dumps(turns).replace('"', '""') + '"\n')
    assert synth("eval", "rows.csv", "--metric", "turn_relevancy").code == 0
    run_eval([{"turns": [{"role": "user"}]}], "--metric", "turn_relevancy").assert_error(2, "turns.0.content")
