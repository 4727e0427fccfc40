"""A cluster gives what one process gives, within the same limits."""

import json
import os
import socket
import subprocess
import sys
import time
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest
from asking import billed
from clusters import Cluster, caller
from support import DIRECT, Result, generate, start, wait_until, write

KINDS = ("--evolutions", "direct=3,reasoning,multi-context,unanswerable")
NO_WAIT = {"DASK_DISTRIBUTED__SCHEDULER__NO_WORKERS_TIMEOUT": "100ms"}
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def dataset(name):
    return Path(name).read_bytes()


def billed_in_full(standin, call):
    return billed({"prompt_tokens": 100, "completion_tokens": call.body["max_tokens"]}, standin.content(call))


def test_two_workers_give_the_same_dataset_as_one_process_also_when_one_is_killed(standin, docs, cluster):
    def draft(item, usual=standin.draft):
        return usual(item) | ({"question": "What is known about the pumps?"} if item["Fact"].count("a") % 2 else {})

    standin.draft = draft
    flags = (*KINDS, "--questions-per-call", 2, "--concurrency", 3, "--no-cache")
    alone = generate(standin, docs, 30, *flags, "-o", "alone.jsonl").json
    assert (alone["written"], "duplicate" in alone["rejected"]) == (30, True), alone

    cluster.add_workers("first-secret", "second-secret")
    flags += ("--cluster", cluster.address)
    standin.calls.clear()
    shared = generate(standin, docs, 30, *flags, "-o", "shared.jsonl", env={"SYNTH_API_KEY": "command-secret"})
    assert (shared.json, dataset("shared.jsonl")) == (alone, dataset("alone.jsonl"))
    assert set(map(caller, standin.calls)) == {"first-secret", "second-secret"}
    assert standin.most_in_flight <= 3

    standin.calls.clear()
    started, arrivals = time.monotonic(), []
    standin.intercept = lambda call: arrivals.append(time.monotonic())
    stopped = generate(standin, docs, 30, *flags, "-o", "stopped.jsonl", "--max-calls", 7, "--rpm", 60)
    stopped.assert_error(3, "Error: Stopped at the limit of 7 calls")
    assert len(standin.calls) == stopped.json["usage"]["calls"] == 7
    assert max(arrivals) - started >= 6  # a second apart, whichever worker sends them

    standin.calls.clear()
    standin.intercept = lambda call: billed_in_full(standin, call)
    spent = generate(standin, docs, 30, *flags, "-o", "spent.jsonl", "--price", "0/20", "--budget", 1)
    spent.assert_error(3, "budget of $1")
    assert 0.8 < sum(call.body["max_tokens"] for call in standin.calls) * 20 / 1e6 <= 1
    assert spent.json["usage"]["calls"] == len(standin.calls)

    def kill_the_first_to_make_ten_calls(call):
        with standin.lock:
            if len(cluster.processes) == 3 and sum(caller(each) == caller(call) for each in standin.calls) >= 10:
                cluster.kill(caller(call))

    standin.calls.clear()
    standin.intercept = kill_the_first_to_make_ten_calls
    shaken = generate(standin, docs, 30, *flags, "-o", "shaken.jsonl")
    assert (shaken.code, dataset("shaken.jsonl")) == (0, dataset("alone.jsonl"))
    assert "Lost the worker" in shaken.err
    assert len(standin.calls) <= alone["usage"]["calls"] + 3
    assert "secret" not in cluster.log("scheduler")


def test_a_cluster_that_cannot_do_the_work_is_refused_before_any_call(standin, docs, cluster):
    flags = ("--cluster", cluster.address)
    generate(standin, docs, 4, *flags, env=NO_WAIT).assert_error(2, "no worker", f"dask worker {cluster.address}")

    cluster.add_workers("keyless")
    hosted = {"OPENAI_API_KEY": "a-key", "OPENAI_BASE_URL": standin.url}
    lacking = generate(standin, docs, 4, *flags, "--critic", "openai:judge", env=hosted)
    lacking.assert_error(2, "On the worker", "OPENAI_API_KEY")

    write("site/synth_goldens-0.0.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: synth-goldens\nVersion: 0.0.1\n")
    cluster.add_workers("old", PYTHONPATH=os.path.abspath("site"))
    generate(standin, docs, 4, *flags).assert_error(2, "has synth-goldens 0.0.1")
    assert not standin.calls


def test_a_scheduler_that_is_silent_or_misspelt_and_a_missing_extra_each_get_one_line(standin, docs):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        generate(standin, docs, 4, "--cluster", address, env=IMPATIENT).assert_error(2, "No Dask scheduler", address)
        generate(standin, docs, 4, "--cluster", f"http://{address}").assert_error(2, "tcp://host:8786")
    program = "import sys; sys.modules['distributed'] = None; from synth.cli.main import main; main()"
    command = [sys.executable, "-c", program, "generate", docs, "--model", standin.model, "--cluster", "local"]
    done = subprocess.run(command, capture_output=True, text=True)
    Result(done.returncode, done.stdout, done.stderr).assert_error(2, "pip install distributed")


def sockets_of(process):
    try:
        return process.net_connections()
    except psutil.NoSuchProcess:
        return []


def test_a_local_cluster_listens_only_on_loopback(standin, docs):
    standin.intercept = lambda call: standin.closing.wait(300) and None
    flags = ("-n", 4, "--model", standin.model, *DIRECT, "--json", "--cluster", "local")
    process = start("generate", docs, *flags, env={"LOKY_MAX_CPU_COUNT": "1"})
    try:
        wait_until(lambda: standin.calls, 240)
        family = [command := psutil.Process(process.pid), *command.children(recursive=True)]
        sockets = [each for member in family for each in sockets_of(member)]
    finally:
        standin.closing.set()
        out, err = process.communicate()
    listening = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening
    assert all(ip_address(ip).is_loopback for ip in listening)
    assert (process.returncode, json.loads(out)["written"]) == (0, 4)
    assert "Traceback" not in err
