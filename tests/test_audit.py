"""`synth audit` holds each golden to what it claims, and to nothing else."""

from pathlib import Path

import pytest
from standin import completion
from support import generate, ingest, public_data, saved, synth, write_rows

DEPOSIT = {"input": "When is a deposit returned?", "expected_output": "In 14 days", "context": ["It takes 14 days."]}


def audit(standin, rows, *args):
    path = rows if isinstance(rows, str | Path) else write_rows("rows.jsonl", rows)
    return synth("audit", path, "--critic", standin.model, "--json", *args)


def reasons(result):
    return [golden["reasons"] for golden in result.json["goldens"]]


def test_what_generate_accepted_is_valid_and_the_file_is_only_read(standin, docs):
    generate(standin, docs, 15, "--evolutions", "direct,reasoning,multi-context,constrained,unanswerable")
    before = Path("goldens.jsonl").read_bytes()
    result = audit(standin, "goldens.jsonl", "--docs", docs)
    assert (result.code, reasons(result)) == (0, [[]] * 15)
    assert [golden["id"] for golden in result.json["goldens"]] == [golden["id"] for golden in saved()]
    assert Path("goldens.jsonl").read_bytes() == before
    assert audit(standin, "goldens.jsonl", "--docs", docs).json["usage"]["calls"] == 0


def test_a_bare_golden_is_judged_on_support_and_standing_alone(standin):
    asked = []
    standin.critic = lambda item: asked.append(list(item.shape)[1:]) or []
    rows = [DEPOSIT, {"input": "Explain refunds.", "context": ["Refunds take a week."]}, {"input": "Tell me a joke"}]
    assert reasons(audit(standin, rows)) == [[]] * 3
    assert sorted(asked) == [
        ["impartial", "answerable", "standalone"],
        ["impartial", "supported", "standalone"],
        ["standalone"],
    ]


def test_every_check_runs_and_every_fault_is_listed(standin):
    standin.critic = lambda item: ["supported"] if "30" in item["Answer"] else []
    bad = {**DEPOSIT, "input": "What does the passage above say of deposits?", "expected_output": "In 30 days"}
    result = audit(standin, [DEPOSIT, bad, {**bad, "language": "pl", "evolutions": ["multi-context"]}])
    assert result.code == 1
    assert [set(each) for each in reasons(result)] == [
        set(),
        {"not-standalone", "unsupported"},
        {"not-standalone", "unsupported", "wrong-language", "wrong-kind", "duplicate"},
    ]
    first, second, third = result.json["goldens"]
    assert (first["valid"], third["valid"], third["duplicate_of"]) == (True, False, second["id"])
    text = synth("audit", "rows.jsonl", "--model", standin.model).out
    assert all(phrase in text for phrase in ("Golden 2", "1 of 3 goldens valid", "2 unsupported"))


def test_a_peers_multi_context_label_is_put_to_the_proof(standin):
    standin.alone = lambda item: {"lacks": "", "needs_more": "14" not in item["Text"]}
    row = {**DEPOSIT, "context": ["Oars are free.", *DEPOSIT["context"]]}
    labelled = {**row, "input": "How soon do I get it back?", "additional_metadata": {"evolutions": ["Multi-context"]}}
    assert reasons(audit(standin, [labelled])) == [["wrong-kind"]]
    assert reasons(audit(standin, [row])) == [[]]


def test_evidence_that_is_not_in_the_context_is_a_fault(standin):
    forged = {**DEPOSIT, "evidence": [{"source": "a.md", "quote": "Deposits come back in 14 days."}]}
    assert reasons(audit(standin, [forged])) == [["unsupported"]]


def test_a_critic_that_breaks_passes_nothing(standin):
    standin.intercept = lambda call: completion("Looks fine to me!")
    result = audit(standin, [DEPOSIT])
    assert (result.code, reasons(result)) == (1, [["no-reply"]])


def test_docs_give_evidence_to_goldens_that_have_none_if_the_critic_bears_it_out(standin, docs):
    standin.critic = lambda item: [] if item["Answer"] in " ".join(item.all("Text")) else ["supported"]
    rows = [
        {"input": "What do spare Lokaka filters cost?", "expected_output": "$121"},
        {"input": "What do spare Mikaka filters cost?", "expected_output": "$5"},
        {"input": "Quelle heure?", "expected_output": "Midi"},
    ]
    result = audit(standin, rows, "--docs", docs, "-o", "traced.jsonl")
    assert reasons(result) == [[], ["unsupported"], ["unsupported"]]
    (evidence,), *others = (golden["evidence"] for golden in saved("traced.jsonl"))
    assert others == [[], []]
    text = ingest(docs)[evidence["source"]]["text"]
    assert text[evidence["start"] : evidence["end"]] == "Spare Lokaka filters cost $121 at the harbour shop."
    assert reasons(audit(standin, "traced.jsonl"))[0] == []
    audit(standin, "rows.jsonl", "--docs", docs, "-o", "rows.jsonl").assert_error(2, "does not exist yet")


@pytest.mark.parametrize("name", ["deepeval_single.csv", "deepeval_conversational.json", "ragas_testset.jsonl"])
def test_the_peers_files_are_audited_as_they_are(standin, name):
    result = audit(standin, public_data(f"../interop/{name}"))
    assert len({golden["id"] for golden in result.json["goldens"]}) == len(reasons(result)) >= 2


def test_a_missing_or_empty_dataset_is_an_error_and_not_a_pass(standin):
    audit(standin, "nowhere.jsonl").assert_error(2, "does not exist")
    audit(standin, []).assert_error(2, "no goldens")
