"""The door to models: where requests go, what they carry, and what happens when they fail."""

import json
import socket
import time
import urllib.request

import pytest
from standin import StandIn, completion, failure
from support import generate, public_data, saved, synth, wait_until, write

DIRECT = ("--evolutions", "direct")


def once(standin, *replies):
    waiting = list(replies)
    standin.intercept = lambda call: waiting.pop(0) if waiting else None


@pytest.mark.parametrize("slash", ["", "/"])
def test_p1_an_azure_deployment_is_all_that_is_needed(standin, docs, slash):
    env = {"AZURE_OPENAI_ENDPOINT": standin.origin + slash, "AZURE_OPENAI_API_KEY": "azure-key"}
    assert synth("generate", docs, "-n", 5, "--model", "azure:team-judge", env=env).code == 0
    reached = {(call.path, call.headers["authorization"], call.body["model"]) for call in standin.calls}
    assert reached == {("/openai/v1/chat/completions", "Bearer azure-key", "team-judge")}


@pytest.mark.parametrize("slash", ["", "/"])
def test_p1_a_keyless_local_server_is_all_that_is_needed(standin, docs, slash):
    assert synth("generate", docs, "-n", 5, "--model", f"llama3.2:3b@{standin.url}{slash}").code == 0
    assert {(call.path, call.body["model"]) for call in standin.calls} == {("/v1/chat/completions", "llama3.2:3b")}


def test_a_key_goes_only_to_its_own_provider(standin, docs):
    secrets = {"OPENAI_API_KEY": "SECRET1", "OPENAI_ORG_ID": "SECRET2", "OPENAI_PROJECT_ID": "SECRET3"}
    secrets |= {"OPENAI_CUSTOM_HEADERS": "X-Team: SECRET4", "OPENAI_ADMIN_KEY": "SECRET5"}
    generate(standin, docs, 1, env=secrets)
    generate(standin, docs, 2, env=secrets | {"SYNTH_API_KEY": "ours"})
    write("synth.toml", f'[keys]\n"{standin.url}/" = "TEAM_KEY"')
    generate(standin, docs, 3, env=secrets | {"SYNTH_API_KEY": "ours", "TEAM_KEY": "team"})
    assert "SECRET" not in str([call.headers for call in standin.calls])
    assert list(dict.fromkeys(call.headers["authorization"] for call in standin.calls)) == [
        "Bearer none",
        "Bearer ours",
        "Bearer team",
    ]


def test_text_for_this_machine_does_not_go_through_a_proxy(standin, docs):
    proxy = StandIn()
    assert (
        generate(
            standin,
            docs,
            1,
            env={"HTTP_PROXY": proxy.origin, "http_proxy": proxy.origin, "NO_PROXY": "", "no_proxy": ""},
        ).code
        == 0
    )
    proxy.close()
    assert proxy.calls == []


def test_with_an_openai_key_the_cheap_model_writes_and_the_strong_one_checks(standin, docs):
    env = {"OPENAI_API_KEY": "key", "OPENAI_BASE_URL": standin.url}
    once(standin, completion("Certainly!"))
    result = synth("generate", docs, "-n", 2, *DIRECT, "--json", env=env)
    assert [call.body["model"] for call in standin.calls] == ["gpt-6-luna"] * 3 + ["gpt-6.2-sol"]
    assert not {"temperature", "n", "stop", "seed", "max_tokens"} & set(standin.calls[0].body)
    usage = result.json["usage"]
    assert (usage["calls"], usage["prompt_tokens"], usage["completion_tokens"]) == (4, 400, 80)
    assert usage["cost_usd"] == pytest.approx((3 * (100 * 0.1 + 20 * 0.5) + (100 * 2 + 20 * 10)) / 1e6)


def test_an_unknown_price_is_unknown_and_not_zero(standin, docs):
    assert generate(standin, docs, 1).json["usage"]["cost_usd"] is None
    generate(standin, docs, 2, "--budget", 1).assert_error(2, "no known price")


def test_limits_on_calls_and_money_are_never_passed(standin, docs):
    generate(standin, docs, 40, "--max-calls", 7).assert_error(3, "7 calls")
    assert len(standin.calls) == 7
    env = {"OPENAI_API_KEY": "key", "OPENAI_BASE_URL": standin.url}
    result = synth("generate", docs, "-n", 90, "--model", "gpt-6.2-sol", "--budget", 0.09, "--json", env=env)
    result.assert_error(3, "budget")
    assert 0 < result.json["usage"]["cost_usd"] <= 0.09


def test_calls_in_flight_are_bounded(standin, docs):
    def linger(call):
        wait_until(lambda: standin.most_in_flight >= 3)
        time.sleep(0.05)  # long enough for a fourth to show itself

    standin.intercept = linger
    generate(standin, docs, 40, "--concurrency", 3, "--critic", f"other@{standin.url}")
    assert standin.most_in_flight == 3


def test_passing_faults_are_retried(standin, docs):
    cut_off = completion('{"answer": "a", "question": "Is it cut?"}', "length")
    once(
        standin,
        failure(429, "slow down", headers={"Retry-After": 0}),
        failure(500, "oops"),
        failure(200, "oops"),
        cut_off,
        completion(None),
    )
    result = generate(standin, docs, 1, *DIRECT)
    assert (result.code, result.json["rejected"], result.json["usage"]["calls"]) == (0, {}, 8)
    assert "cut" not in saved()[0]["input"]


def test_a_silent_call_times_out_and_is_retried(standin, docs):
    standin.intercept = lambda call: len(standin.calls) == 1 and standin.closing.wait(60) and None
    assert generate(standin, docs, 1, "--timeout", 2).code == 0


@pytest.mark.parametrize(
    "wrap",
    [
        "```json\n{}\n```".replace("{}", "%s"),
        "Here you are: %s Anything else?",
        '<think>{"answer": "x", "question": "Scratch work?"}</think>%s',
        '{"answer": "x", "question": "Scratch work?"}</think>\n%s',
    ],
)
def test_json_is_found_in_a_chatty_reply(standin, docs, wrap):
    standin.intercept = lambda call: completion(wrap % (standin.content(call)[:-1] + ",}"))
    assert generate(standin, docs, 1, *DIRECT).json["usage"]["calls"] == 3
    assert "Scratch" not in saved()[0]["input"]


@pytest.mark.parametrize(
    "verdict", ["{}", '{"flaw": ""}', "All good!", '{"flaw": "", "is_request": true, "supported": tr']
)
def test_a_broken_critic_passes_nothing(standin, docs, verdict):
    standin.intercept = lambda call: "examiner" in call.prompt and completion(verdict)
    result = generate(standin, docs, 3)
    assert result.code in (1, 3)
    assert (result.json["written"], set(result.json["rejected"])) == (0, {"no-reply"})
    standin.intercept = lambda call: None
    assert generate(standin, docs, 3).code == 0


def test_one_filtered_item_does_not_sink_its_batch(standin, docs):
    standin.intercept = lambda call: "Kakaka" in call.prompt and failure(400, "filtered", "content_filter")
    result = generate(standin, docs, 40, *DIRECT)
    assert (result.code, set(result.json["rejected"])) == (0, {"no-reply"})
    assert result.json["rejected"]["no-reply"] < 8


def test_an_option_that_the_endpoint_refuses_is_swapped_or_dropped_once(standin, docs):
    def picky(call):
        refused = next((option for option in ("max_tokens", "response_format") if option in call.body), None)
        return refused and failure(400, f"Unsupported parameter: '{refused}'")

    standin.intercept = picky
    result = generate(standin, docs, 10, "--concurrency", 1)
    assert (result.code, len(standin.calls) - len(standin.answered), result.err.count("does not take")) == (0, 2, 2)
    assert all("max_completion_tokens" in call.body for call in standin.answered)


@pytest.mark.parametrize(("status", "phrase"), [(401, "SYNTH_API_KEY"), (404, "model name"), (402, "credit")])
def test_what_can_never_succeed_stops_at_once_without_showing_the_key(standin, docs, status, phrase):
    standin.intercept = lambda call: failure(status, "bad sk-secret")
    result = generate(standin, docs, 30, "--concurrency", 1, env={"SYNTH_API_KEY": "sk-secret"})
    result.assert_error(3, phrase)
    assert len(standin.calls) == 1
    assert "sk-secret" not in result.out + result.err


def test_an_unreachable_endpoint_is_one_clear_line(docs):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        synth("generate", docs, "--model", f"m@{address}").assert_error(3, "Cannot reach", address)


def test_96_goldens_cost_a_third_of_the_better_peer(meter):
    result = synth("generate", public_data("corpus/handbook"), "-n", 96, "--model", f"meter@{meter}", "--json")
    with urllib.request.urlopen(f"{meter}/stats") as reply:
        stats = json.load(reply)
    assert (result.code, len(saved()), result.json["usage"]["calls"]) == (0, 96, stats["chat_calls"])
    assert stats["chat_calls"] <= 1.23 * 96
    assert stats["prompt_tokens"] + stats["completion_tokens"] <= 1900 * 96


def test_a_run_of_refused_prompts_does_not_block_the_dataset(standin, docs):
    standin.intercept = lambda call: 3 < len(standin.calls) < 34 and failure(400, "not this one")
    result = generate(standin, docs, 30, *DIRECT, "--concurrency", 1)
    assert (result.code, result.json["rejected"]["no-reply"]) == (0, 16)


def test_a_small_context_window_gets_a_smaller_cap_and_smaller_batches(standin, docs):
    too_long = failure(400, "This model's maximum context length is 2048 tokens")
    standin.intercept = lambda call: call.body["max_tokens"] > 1500 and too_long
    assert generate(standin, docs, 90, *DIRECT).json["written"] == 90
