"""`--batch`: half the price, few rounds, and nothing submitted twice."""

import json
import zlib
from collections import Counter
from pathlib import Path

import pytest
from asking import ask, echoing, in_turn
from batch_api import BatchApi
from standin import completion, failure
from support import DIRECT, saved, start, synth, wait_until

from synth.errors import InputError, ProviderError

NUMBERS = [str(number) for number in range(10)]
RECORD = Path("batches.sqlite")


@pytest.fixture
def api(standin, monkeypatch):
    server = BatchApi(standin)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    for name in ("SHORTEST_LULL", "SHORTEST_POLL", "LULL_STEP"):
        monkeypatch.setattr(f"synth.llm.batch.desk.{name}", 0.01)
    monkeypatch.setattr("random.uniform", lambda *_: 0.001)
    yield server
    server.close()


def batched(api, questions=NUMBERS, **settings):
    echoing(api.model)
    return ask("gpt-6-luna", questions, batch=RECORD, **settings)


def times_submitted(api):
    return Counter(line["body"]["messages"][-1]["content"] for line in api.submitted)


def test_unordered_results_are_joined_at_half_price_and_twins_go_once(api):
    asked = batched(api, NUMBERS * 2)
    assert (asked.replies, len(api.batches), len(api.submitted), api.live) == (NUMBERS * 2, 1, 10, [])
    assert asked.usage.cost_usd == pytest.approx(10 * (100 * 0.1 + 20 * 0.5) / 1e6 / 2)


def test_only_what_failed_expired_or_was_unusable_goes_again(api):
    api.ending = lambda lines: ("expired", 8) if len(api.batches) == 1 else ("completed", len(lines))
    in_turn(api.model, failure(500, "oops"), completion("Gladly!"))
    assert batched(api).replies == NUMBERS
    assert times_submitted(api) == Counter([*NUMBERS, "0", "1", "8", "9"])


def test_a_batch_that_was_made_though_its_request_failed_is_not_made_again(api):
    api.created = lambda batch: failure(502, "bad gateway")
    assert (batched(api).replies, len(api.batches)) == (NUMBERS, 1)


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 4), ("MOST_BYTES", 2000)])
def test_files_keep_to_their_limits(api, monkeypatch, limit, value):
    monkeypatch.setattr(f"synth.llm.batch.desk.{limit}", value)
    assert (batched(api).replies, times_submitted(api)) == (NUMBERS, Counter(NUMBERS))
    files = [api.files[batch["input_file_id"]] for batch in api.batches.values()]
    assert all(len(file if limit == "MOST_BYTES" else file.splitlines()) <= value for file in files)


def test_a_cap_on_what_is_queued_is_found_and_kept(api):
    api.most_queued = 3
    assert (batched(api).replies, times_submitted(api)) == (NUMBERS, Counter(NUMBERS))
    api.most_queued = 0
    assert all(isinstance(reply, ProviderError) for reply in batched(api, "ab").replies)


def test_a_cancelled_batch_stops_the_run_and_the_next_submits_the_rest(api):
    api.ending = lambda lines: ("cancelled", 6)
    assert "was cancelled" in str(batched(api).replies[-1])
    del api.ending
    assert batched(api).replies == NUMBERS
    assert times_submitted(api) == Counter(NUMBERS + NUMBERS[6:])


def test_an_unusable_reply_is_not_served_to_the_next_run(api):
    api.model.intercept = lambda call: completion("Gladly!")
    assert batched(api, "a").replies != ["a"]
    in_turn(api.model)
    assert batched(api, "a").replies == ["a"]


def test_no_more_is_submitted_than_the_budget_covers(api):
    api.model.intercept = lambda call: (200, completion('{"said": "a"}')[1] | {"usage": at_the_cap(call)}, {})

    def at_the_cap(call):
        return {"prompt_tokens": 100, "completion_tokens": call.body["max_completion_tokens"]}

    asked = batched(api, budget=0.005)
    assert (len(api.submitted), asked.usage.cost_usd <= 0.005) == (4, True)
    assert "budget" in str(asked.replies[-1])


def test_a_provider_without_the_api_is_refused(api):
    with pytest.raises(InputError, match="Batch API"):
        ask("ollama:m", batch=RECORD)


def test_generate_survives_exit_and_gives_the_dataset_of_a_live_run(api, docs):
    command = ("generate", docs, "-n", 24, "--no-cache", "--json")
    api.held = True

    def unheard(batch):
        """Stopped at the worst moment: the batch is made, and the run has not heard its name."""
        wait_until(lambda: started)
        started[0].kill()
        started[0].wait()

    started, api.created = [], unheard
    started.append(process := start(*command, "--batch"))
    wait_until(lambda: process.poll() is not None)
    assert "Traceback" not in process.communicate()[1]
    del api.created
    api.held = False
    result = synth(*command, "--batch")
    assert (result.code, api.live) == (0, [])
    assert "Going back to batch_0" in result.err
    live = synth(*command, "-o", "live.jsonl")
    assert saved() == saved("live.jsonl")
    assert len({json.dumps(line["body"]) for line in api.submitted}) == len(api.submitted) == len(api.live)
    assert result.json["usage"]["cost_usd"] == pytest.approx(live.json["usage"]["cost_usd"] / 2)


def test_rejections_are_made_up_in_one_more_pass(api, docs):
    api.model.critic = lambda item: ["standalone"] * (zlib.crc32(item["Question"].encode()) % 10 < 3)
    result = synth("generate", docs, "-n", 40, "--batch", "--json", *DIRECT)
    assert (result.code, len(saved()), bool(result.json["rejected"])) == (0, 40, True)
    assert Path(".synth/goldens.jsonl.journal").read_bytes().count(b'"event":"planned"') == 2
