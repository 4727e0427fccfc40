"""Margins, the score and its threshold, and duplicates."""

import pytest
from standin import failure
from support import DIRECT, generate, offer, rejected, saved, synth, write, write_rows

EVIDENCE = "Shoes can be returned for a refund within 30 days."


def test_margins_give_each_golden_its_own_score_and_overrule_a_lucky_true(standin, docs):
    doubts = [0.02, 0.3, 0.7]
    standin.doubt = lambda key, place: doubts[place] if key == "supported" else 0.001
    summary = generate(standin, docs, 3, *DIRECT).json
    assert summary["rejected"] == {"unsupported": 1}
    assert [golden["quality"]["score"] for golden in saved()] == [0.98, 0.7, 0.98]
    assert [golden["quality"]["checks"]["standalone"] for golden in saved()] == [1.0] * 3


def test_the_threshold_drops_what_passed_narrowly(standin, docs):
    standin.doubt = lambda key, place: 0.3 if (key, place) == ("agrees", 1) else 0.01
    assert generate(standin, docs, 2, *DIRECT, "--quality-threshold", 0.8).json["rejected"] == {"low-score": 1}
    assert all(golden["quality"]["score"] >= 0.8 for golden in saved())


def test_an_endpoint_that_refuses_log_probabilities_is_asked_without_them_from_then_on(standin, docs):
    standin.intercept = lambda call: "logprobs" in call.body and failure(400, "logprobs is not supported")
    result = generate(standin, docs, 12, *DIRECT, "--concurrency", 1)
    assert (result.code, result.err.count("does not take logprobs")) == (0, 1)
    assert sum("logprobs" in call.body for call in standin.calls) == 1


def test_a_failed_check_rejects_whatever_the_threshold(standin, docs):
    standin.critic = lambda item: ["supported"]
    assert generate(standin, docs, 1, *DIRECT, "--quality-threshold", 0).json["written"] == 0


@pytest.mark.parametrize("status", ["pending", "rejected"])
def test_a_fact_that_the_file_holds_is_not_asked_again_in_other_words(standin, status):
    write("terms.txt", EVIDENCE)
    held = {
        "input": "How long do I have to send my shoes back?",
        "expected_output": "30 days",
        "evidence": [{"source": "terms.txt", "quote": EVIDENCE}],
        "review": {"status": status},
    }
    write_rows("goldens.jsonl", [held])
    offer(standin, *["What is the refund window for footwear?"] * 9)
    standin.answer = lambda item: {"sentences": [1], "answer": "It is 30 days."}
    summary = generate(standin, "terms.txt", 2, *DIRECT).json
    assert (summary["added"], list(summary["rejected"])) == (0, ["duplicate"])
    assert held["input"] in rejected()[0]["detail"]


def audit_pair(standin, first, second):
    rows = [
        {"input": question, "expected_output": answer, "context": [text]} for question, answer, text in (first, second)
    ]
    result = synth("audit", write_rows("pair.jsonl", rows), "--critic", standin.model, "--json", "--no-cache")
    return ["duplicate" in golden["reasons"] for golden in result.json["goldens"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What is the fee for 2 nights?", "What is the fee for 3 nights?"),
        ("When does the Oslo depot open?", "When does the Bergen depot open?"),
        ("Who services pump A?", "Who services pump B?"),
        ("Who can book a berth?", "Who cannot book a berth?"),
    ],
)
def test_questions_that_differ_by_a_number_a_name_or_a_not_are_kept_whatever_the_critic_thinks(standin, one, other):
    standin.compare = lambda item: {"distinct": False}
    assert audit_pair(standin, (one, "The crew", "The crew."), (other, "The crew", "The crew.")) == [False, False]


@pytest.mark.parametrize("distinct", [True, False])
def test_a_pair_that_words_cannot_settle_goes_to_the_critic(standin, distinct):
    standin.compare = lambda item: {"distinct": distinct}
    first = ("Who approves annual leave?", "Your supervisor", "Supervisors approve annual leave.")
    second = ("Whose sign-off does annual leave need?", "Your supervisor's", "Leave is signed off by a supervisor.")
    assert audit_pair(standin, first, second) == [False, not distinct]
