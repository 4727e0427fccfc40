"""The real runtime, on a model too small to write a good golden but quick to fetch."""

import asyncio
import os
import signal
import socket
import urllib.error
import urllib.request
from pathlib import Path
from typing import Literal

import psutil
import pytest
from pydantic import BaseModel
from support import SAMPLE_DOCS, start, synth, wait_until, write

from synth.llm.pool import CallSettings, ModelPool
from synth.llm.tasks import conversation
from synth.observer import Observer

TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = pytest.mark.embedded
GENERATE = ("generate", SAMPLE_DOCS, "-n", 2, "--model", TINY, "--json")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(autouse=True)
def use_models(clean_room, models, monkeypatch):
    monkeypatch.setenv("SYNTH_MODELS_DIR", str(models))


def workers_of(process):
    return list(filter(is_worker, psutil.Process(process.pid).children()))


def is_worker(child):
    try:
        return "synth.llm.embedded.worker" in child.cmdline()
    except psutil.NoSuchProcess:  # a short-lived child, such as one that reads documents
        return False


def has_ended(worker):
    try:
        return not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_ended(workers):
    assert workers
    wait_until(lambda: all(map(has_ended, workers)))


def test_an_interrupted_download_or_conversion_breaks_nothing_and_it_is_fetched_once(models):
    for leftover, how in (("*.incomplete", signal.SIGINT), ("converted", signal.SIGKILL)):
        process = start(*GENERATE)
        wait_until(lambda: any(models.rglob(leftover)), 300)  # noqa: B023
        workers = workers_of(process)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
        assert_ended(workers)
        assert not list(models.glob("*.gguf"))

    first = synth(*GENERATE, "--max-calls", 6)
    assert "0.3 GB" in first.err
    assert "stays on this machine" in first.err
    usage = first.json["usage"]
    assert usage["prompt_tokens"] > usage["completion_tokens"] > 0
    assert usage["cost_usd"] == 0
    assert sorted(file.suffix for file in models.iterdir() if file.suffix != ".lock") == [".gguf"]

    second = synth(*GENERATE, "--max-calls", 2, env={"HF_HUB_OFFLINE": "1"})
    assert "Downloading" not in second.err
    assert second.json["usage"]["calls"] == 2


def test_the_converted_model_makes_sense_keeps_to_a_schema_and_is_behind_a_key():
    class Capital(BaseModel):
        city: Literal["Rome", "Paris", "Oslo", "Lima", "Cairo"]

    async def ask():
        async with ModelPool(CallSettings(), Observer()) as pool:
            model = pool.get(TINY)
            asked = [
                conversation("Answer in JSON.", (), f"What is the capital of {land}?") for land in ("France", "Norway")
            ]
            cities = [(await model.ask(messages, Capital, max_tokens=40)).city for messages in asked]
            orders = [
                conversation("Repeat the word.", [("Cat", "Cat"), ("Dog", "Dog")], word) for word in ("Yes", "No")
            ]
            margins = [await model.margin(messages) for messages in orders]
            address = model.transport.address
            with pytest.raises(urllib.error.HTTPError, match="401"):
                await asyncio.to_thread(urllib.request.urlopen, f"{address}/chat/completions", b"{}")
        return cities, margins, address, model.transport.process

    cities, margins, address, process = asyncio.run(ask())
    assert cities == ["Paris", "Oslo"]
    assert margins[0] > 0 > margins[1]
    assert address.startswith("http://127.0.0.1:")
    assert process.poll() is not None


def test_a_whole_run_ends_and_accounts_for_every_candidate():
    write("ferry.txt", "You must collect a ferry ticket from the Pier Office within 12 days.")
    result = synth("generate", "ferry.txt", "-n", 1, "--model", TINY, "--json")
    assert result.code == 1 - result.json["written"]
    assert result.json["written"] or sum(result.json["rejected"].values()) == 3


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_server_stops_with_the_command(how):
    process = start(*GENERATE, "-n", 50)
    wait_until(
        lambda: (
            any(worker.net_connections() for worker in workers_of(process))
            and Path(".synth/goldens.jsonl.journal").exists()
        ),
        300,
    )
    workers = workers_of(process)
    wait_until(lambda: any(link.status == psutil.CONN_ESTABLISHED for link in workers[0].net_connections()))
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert_ended(workers)


def test_it_uses_only_the_cores_that_it_may():
    from synth.llm.embedded.worker import usable_cores

    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("needs CPU affinity")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_an_unreachable_hub_is_one_clear_line(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}", "SYNTH_MODELS_DIR": str(tmp_path / "none")}
        synth("generate", SAMPLE_DOCS, env=env).assert_error(3, "Cannot download HuggingFaceTB/SmolLM3-3B", "--model")


def test_a_damaged_model_file_is_one_clear_line():
    write("broken.gguf", b"GGUF, or so it says")
    synth("generate", SAMPLE_DOCS, "--model", "local:broken.gguf").assert_error(2, "broken.gguf")
