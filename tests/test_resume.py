"""Paid work is never lost, and never paid for twice."""

import json
import re
import signal
from functools import partial
from pathlib import Path

import pytest
from standin import failure
from support import generate, saved, start, wait_until, write

ONE_AT_A_TIME = ("--questions-per-call", 1, "--concurrency", 1)


def bodies(calls):
    return [json.dumps(call.body, sort_keys=True) for call in calls]


def stall_after(standin, goldens):
    """Let this many through, and then one more call, so that a candidate is left half made."""
    judged, since = [], []
    standin.critic = lambda item: judged.append(item) or []

    def intercept(call):
        if len(judged) >= goldens and not re.search("distinct|needs_more", call.prompt):
            since.append(call)
            if len(since) > 1:
                standin.closing.wait(120)
                return failure(500, "too late")
        return None

    standin.intercept = intercept
    return lambda: len(since) > 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_r1_a_killed_run_resumes_to_the_same_dataset_and_repeats_no_call(standin, docs, how):
    stalled = stall_after(standin, 18)
    process = start("generate", docs, "-n", 30, "--model", standin.model, *ONE_AT_A_TIME)
    wait_until(stalled)
    wait_until(lambda: len(saved()) == 18)
    process.send_signal(how)
    _, err = process.communicate()
    assert "Traceback" not in err
    assert process.returncode == (130 if how == signal.SIGINT else -how)

    standin.intercept = lambda call: None
    result = generate(standin, docs, 30, *ONE_AT_A_TIME)
    assert (result.code, result.json["added"]) == (0, 12)
    assert len(set(bodies(standin.answered))) == len(standin.answered)
    generate(standin, docs, 30, *ONE_AT_A_TIME, "-o", "unbroken.jsonl", "--no-cache")
    assert saved() == saved("unbroken.jsonl")


def test_r1_goldens_that_were_only_in_the_journal_are_recovered_without_the_cache(standin, docs):
    generate(standin, docs, 12)
    whole = saved()
    journal = Path(".synth/goldens.jsonl.journal")
    # As a kill leaves them: no checkpoint yet, and the last line cut short.
    write(
        journal,
        b"".join(line for line in journal.read_bytes().splitlines(True) if b'"saved"' not in line[:20])
        + b'{"event":"fin',
    )
    Path("goldens.jsonl").unlink()
    assert generate(standin, docs, 12, "--no-cache").json["usage"]["calls"] == 0
    assert saved() == whole
    assert generate(standin, docs, 13).json["added"] == 1


def test_r1_a_spent_quota_stops_the_run_and_it_goes_on_later(standin, docs):
    standin.intercept = lambda call: len(standin.answered) >= 18 and failure(429, "no credit", "insufficient_quota")
    stopped = generate(standin, docs, 30, "--concurrency", 1, "--questions-per-call", 3)
    stopped.assert_error(3, "out of credit")
    assert 0 < stopped.json["written"] == len(saved()) < 30
    standin.intercept = lambda call: None
    assert generate(standin, docs, 30, "--questions-per-call", 3).code == 0
    assert len(set(bodies(standin.answered))) == len(standin.answered)
    assert len({golden["input"] for golden in saved()}) == 30


def test_a_full_dataset_costs_nothing_and_a_deleted_one_comes_back_from_the_cache(standin, docs):
    generate(standin, docs, 9)
    first, calls = saved(), len(standin.calls)
    assert generate(standin, docs, 9, "--no-cache").code == 0
    Path("goldens.jsonl").unlink()
    assert generate(standin, docs, 9).json["usage"]["cached_calls"] == calls
    assert (saved(), len(standin.calls)) == (first, calls)
    assert Path(".synth/.gitignore").read_text() == "*\n"


def test_a_top_up_leaves_every_byte_and_does_not_count_or_repeat_rejected_goldens(standin, docs):
    generate(standin, docs, 4)
    goldens = saved()
    goldens[0]["review"]["status"] = "rejected"
    goldens[1]["review"]["status"] = "stale"
    before = (
        "".join(json.dumps(golden) + "\r\n" for golden in goldens) + '\n{ "input": "Mine, by hand?",  "mine": [1.50] }'
    )
    write("goldens.jsonl", before)
    usual, repeats = standin.draft, [goldens[0]["lineage"][0]]
    standin.draft = lambda item: {**usual(item), **({"question": repeats.pop()} if repeats else {})}
    result = generate(standin, docs, 4, "--evolutions", goldens[0]["evolutions"][0])
    assert (result.json["written"], result.json["added"], result.json["rejected"]) == (4, 1, {"duplicate": 1})
    assert Path("goldens.jsonl").read_bytes().startswith(before.encode() + b"\n")


def test_a_json_dataset_is_topped_up_and_keeps_unknown_keys(standin, docs):
    theirs = {"input": "Πού;", "expected_output": None, "retrieval_context": ["a|b"], "context": None}
    write("out/set.JSON", json.dumps([theirs]))
    generate(standin, docs, 3, "-o", "out/set.JSON")
    text = Path("out/set.JSON").read_text(encoding="utf-8")
    assert (len(json.loads(text)), json.loads(text)[0]) == (3, theirs)
    assert "Πού" in text


def test_changed_documents_retire_the_unfinished_plan(standin, docs):
    generate(standin, docs, 20, "--max-calls", 2).assert_error(3, "2 calls")
    for file in docs.iterdir():
        write(file, "A new opening line for this manual.\n\n" + file.read_text())
    assert generate(standin, docs, 20).code == 0


def test_a_second_command_on_one_dataset_is_refused_and_an_edit_during_a_run_survives(standin, docs):
    standin.intercept = lambda call: standin.closing.wait(120) and None
    process = start("generate", docs, "-n", 3, "--model", standin.model)
    wait_until(lambda: standin.calls)
    generate(standin, docs, 3).assert_error(2, "Another command")
    write("goldens.jsonl", '{"input": "Added meanwhile?"}\n')
    standin.closing.set()
    process.communicate()
    assert [golden["input"] for golden in saved()][:1] == ["Added meanwhile?"]
    assert len(saved()) == 4


def test_a_stale_goldens_question_can_return_under_an_id_of_its_own(standin):
    write("a.txt", "The island ferry leaves the north pier at 9 am.")
    generate(standin, "a.txt", 1, "--evolutions", "direct")
    (stale,) = saved()
    write("goldens.jsonl", json.dumps(stale | {"review": {"status": "stale"}}))
    assert generate(standin, "a.txt", 1, "--evolutions", "direct", "--seed", 1).code == 0
    assert [golden["input"] for golden in saved()] == [stale["input"]] * 2
    assert len({golden["id"] for golden in saved()}) == 2


@pytest.mark.parametrize(("most_bytes", "flags"), [(60_000, ()), (20_000, ("--no-cache",))])
def test_a_full_disk_is_one_clear_line_and_a_rerun_goes_on(standin, docs, most_bytes, flags):
    resource = pytest.importorskip("resource")
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    generate(standin, docs, 40, *flags, env=env, preexec_fn=full).assert_error(2, "Free some disk space")
    before = saved() if Path("goldens.jsonl").exists() else []
    assert generate(standin, docs, 40, *flags).code == 0
    assert (saved()[: len(before)], len({golden["id"] for golden in saved()})) == (before, 40)
    assert not list(Path().glob(".*.tmp"))
